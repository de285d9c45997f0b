#include "base/old_names.h"

#include <algorithm>
#include <array>

namespace tusk {
namespace {

constexpr std::array kOldNames = {
    OldName{"dfs.block.size", "dfs.blocksize"},
    OldName{"fs.default.name", "fs.defaultFS"},
    OldName{"key.value.separator.in.input.line",
            "mapreduce.input.keyvaluelinerecordreader.key.value.separator"},
    OldName{"map.input.file", "mapreduce.map.input.file"},
    OldName{"map.input.length", "mapreduce.map.input.length"},
    OldName{"map.input.start", "mapreduce.map.input.start"},
    OldName{"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
    OldName{"mapred.cache.archives", "mapreduce.job.cache.archives"},
    OldName{"mapred.cache.files", "mapreduce.job.cache.files"},
    OldName{"mapred.compress.map.output", "mapreduce.map.output.compress"},
    OldName{"mapred.input.dir", "mapreduce.input.fileinputformat.inputdir"},
    OldName{"mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"},
    OldName{"mapred.input.pathFilter.class", "mapreduce.input.pathFilter.class"},
    OldName{"mapred.job.id", "mapreduce.job.id"},
    OldName{"mapred.job.map.memory.mb", "mapreduce.map.memory.mb"},
    OldName{"mapred.job.name", "mapreduce.job.name"},
    OldName{"mapred.job.priority", "mapreduce.job.priority"},
    OldName{"mapred.job.queue.name", "mapreduce.job.queuename"},
    OldName{"mapred.job.reduce.memory.mb", "mapreduce.reduce.memory.mb"},
    OldName{"mapred.line.input.format.linespermap", "mapreduce.input.lineinputformat.linespermap"},
    OldName{"mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength"},
    OldName{"mapred.map.child.env", "mapreduce.map.env"},
    OldName{"mapred.map.max.attempts", "mapreduce.map.maxattempts"},
    OldName{"mapred.map.tasks", "mapreduce.job.maps"},
    OldName{"mapred.mapoutput.key.class", "mapreduce.map.output.key.class"},
    OldName{"mapred.mapoutput.value.class", "mapreduce.map.output.value.class"},
    OldName{"mapred.max.split.size", "mapreduce.input.fileinputformat.split.maxsize"},
    OldName{"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
    OldName{"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
    OldName{"mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"},
    OldName{"mapred.output.compression.type", "mapreduce.output.fileoutputformat.compress.type"},
    OldName{"mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir"},
    OldName{"mapred.output.key.class", "mapreduce.job.output.key.class"},
    OldName{"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
    OldName{"mapred.output.value.class", "mapreduce.job.output.value.class"},
    OldName{"mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"},
    OldName{"mapred.reduce.child.env", "mapreduce.reduce.env"},
    OldName{"mapred.reduce.max.attempts", "mapreduce.reduce.maxattempts"},
    OldName{"mapred.reduce.tasks", "mapreduce.job.reduces"},
    OldName{"mapred.task.id", "mapreduce.task.attempt.id"},
    OldName{"mapred.task.is.map", "mapreduce.task.ismap"},
    OldName{"mapred.task.partition", "mapreduce.task.partition"},
    OldName{"mapred.task.timeout", "mapreduce.task.timeout"},
    OldName{"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
    OldName{"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
    OldName{"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
    OldName{"mapred.tip.id", "mapreduce.task.id"},
    OldName{"mapred.work.output.dir", "mapreduce.task.output.dir"},
    OldName{"mapred.working.dir", "mapreduce.job.working.dir"},
    OldName{"mapreduce.inputformat.class", "mapreduce.job.inputformat.class"},
    OldName{"mapreduce.outputformat.class", "mapreduce.job.outputformat.class"},
    OldName{"user.name", "mapreduce.job.user.name"},
};
static_assert(std::ranges::is_sorted(kOldNames, {}, &OldName::old));

}  // namespace

std::span<const OldName> OldNames() { return kOldNames; }

Text CurrentName(Text name) {
  const auto* const found = std::ranges::lower_bound(kOldNames, name, {}, &OldName::old);
  return found != kOldNames.end() && found->old == name ? found->current : name;
}

}  // namespace tusk
