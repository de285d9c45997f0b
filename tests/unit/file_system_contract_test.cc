// What every FileSystem must do.

#include "base/machine.h"
#include "base/strings.h"
#include "fs/embedded/embedded_file_system.h"
#include "support/helpers.h"
#include "tusk/file_system.h"

namespace tusk::test {
namespace {

using ::testing::ElementsAre;

class FileSystemContract : public ::testing::TestWithParam<Text> {
 protected:
  FileSystemContract()
      : store(OpenEmbeddedFileSystem(folder.Path("home"))),
        files(GetParam() == "embedded" ? *store : *Resolve(Root()).file_system) {
    files.MakeFolders(At(""));
  }
  ~FileSystemContract() override { files.Remove(folder.Path(""), /*recursive=*/true); }

  static std::string Root() {
    if (GetParam() == "local") return "/";
    if (GetParam() == "served") return Environment("TUSK_TEST_SERVER");
    return Concat(GetParam(), Resolve("hdfs:///").file_system->Name("/").substr(4));
  }

  // Every kind of file system can hold the same absolute path.
  std::string At(Text name) const { return JoinPath(folder.Path("root"), name); }

  void Put(Text name, Text bytes, const CreateOptions& options = {}) {
    const std::unique_ptr<OutputStream> file = files.Create(At(name), options);
    file->Write(bytes);
    file->Close();
  }

  FileStatus Status(Text name) { return files.Stat(At(name)).value(); }
  std::string Get(Text name, uint64_t offset = 0) {
    return ReadAll(*files.Open(Status(name), offset));
  }

  std::vector<std::string> Names(Text name = "") {
    std::vector<std::string> names;
    for (const FileStatus& file : files.List(At(name))) names.emplace_back(BaseName(file.path));
    return names;
  }

  TemporaryFolder folder;
  std::unique_ptr<FileSystem> store;
  FileSystem& files;
};

TEST_P(FileSystemContract, AFileAppearsOnlyWhenItIsClosed) {
  files.Create(At("abandoned"))->Write("text");
  const std::unique_ptr<OutputStream> file = files.Create(At("new/parent/a"));
  file->Write("text");
  EXPECT_FALSE(files.Stat(At("new/parent/a")));
  file->Close();
  EXPECT_EQ(Get("new/parent/a"), "text");
  EXPECT_EQ(Get("new/parent/a", 3), "t");
  EXPECT_THAT(Names(), ElementsAre("new"));
}

TEST_P(FileSystemContract, NothingIsReplacedUnasked) {
  const std::unique_ptr<OutputStream> slower = files.Create(At("a"));
  Put("a", "first");
  Put("b", "other");
  EXPECT_THAT([&] { slower->Close(); }, FailsWith("File exists"));
  EXPECT_THAT([&] { Put("a", "second"); }, FailsWith("File exists"));
  EXPECT_THAT([&] { files.Rename(At("b"), At("a")); }, FailsWith("File exists"));
  EXPECT_THROW(files.MakeFolders(At("a")), Error);
  EXPECT_EQ(Get("a"), "first");
  Put("a", "second", {.overwrite = true});
  EXPECT_EQ(Get("a"), "second");
  files.Rename(At("b"), At("a"), /*replaces=*/true);
  EXPECT_EQ(Get("a"), "other");
  for (const Text name : {"d/a", "e/a"}) Put(name, name);
  EXPECT_THROW(files.Rename(At("d"), At("e"), /*replaces=*/true), Error);
  EXPECT_THROW(files.Rename(At("a"), At("e"), /*replaces=*/true), Error);
  files.Remove(At("e/a"), /*recursive=*/false);
  files.Rename(At("d"), At("e"), /*replaces=*/true);
  EXPECT_EQ(Get("e/a"), "d/a");
}

TEST_P(FileSystemContract, AppendsAndTruncates) {
  EXPECT_THAT([&] { files.Append(At("a")); }, FailsWith("No such file"));
  Put("a", "one");
  const std::string more = Random(1).String(300'000, "abc");
  const std::unique_ptr<OutputStream> file = files.Append(At("a"));
  file->Write("-");
  file->Write(more);
  file->Close();
  EXPECT_TRUE(Get("a") == "one-" + more);
  files.Truncate(At("a"), 2);
  EXPECT_EQ(Get("a"), "on");
}

TEST_P(FileSystemContract, AttributesFollowTheFileAndNotItsName) {
  Put("d/a", "text");
  const uint16_t usual_mode = Status("d/a").attributes.mode;
  files.Change(At("d/a"), {.mode = 0710, .modified_ns = 1'000'000'000});
  files.Rename(At("d/a"), At("d/b"));
  files.Rename(At("d"), At("e"));
  EXPECT_EQ(Status("e/b").attributes.mode, 0710);
  EXPECT_EQ(Status("e/b").modified_ns, 1'000'000'000);
  files.Remove(At("e/b"), /*recursive=*/false);
  Put("e/a", "");
  Put("e/b", "");
  EXPECT_EQ(Status("e/a").attributes.mode, usual_mode);
  EXPECT_EQ(Status("e/b").attributes.mode, usual_mode);
}

TEST_P(FileSystemContract, ListsInByteOrderAndRemovesOnlyWhatIsAsked) {
  for (const Text name : {"d/\xe4\xb8\xad", "d/b %*", "d/B", "d/.a"}) Put(name, "");
  EXPECT_THAT(Names("d"), ElementsAre(".a", "B", "b %*", "\xe4\xb8\xad"));
  const FolderPage page = files.ListPage(At("d"), "A", 1);
  EXPECT_EQ(std::tuple(page.earlier, page.files.at(0).path, page.later),
            std::tuple(1, At("d/B"), 2));
  EXPECT_THAT([&] { files.Remove(At("d"), /*recursive=*/false); }, FailsWith("not empty"));
  files.Remove(At("d/"), /*recursive=*/true);
  EXPECT_THAT([&] { files.Remove(At("d"), /*recursive=*/true); }, FailsWith("No such file"));
  EXPECT_THAT(Names(), ElementsAre());
}

TEST_P(FileSystemContract, AStagedFolderIsPublishedOnceAndCanBeReplaced) {
  const auto stage = [&](Text name) {
    std::unique_ptr<StagedFolder> staged = files.Stage(At("out"));
    const Location part = Resolve(JoinPath(staged->path(), name));
    part.file_system->Create(part.path, {.in_place = true})->Close();
    return staged;
  };
  stage("abandoned");
  EXPECT_THAT(Names(), ElementsAre());
  stage("first")->Publish();
  EXPECT_THROW(stage("second")->Publish(), Error);
  EXPECT_THAT(Names("out"), ElementsAre("first"));
  stage("third")->Replace();
  EXPECT_THAT(Names("out"), ElementsAre("third"));
  EXPECT_THAT(Names(), ElementsAre("out"));
}

std::vector<Text> EveryKind() {
  if (!Environment("TUSK_TEST_SERVER").empty()) return {"served"};
  if (Environment("TUSK_TEST_CLUSTER").empty()) return {"local", "embedded"};
  return {"hdfs", "webhdfs", "swebhdfs"};
}

INSTANTIATE_TEST_SUITE_P(All, FileSystemContract, ::testing::ValuesIn(EveryKind()),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace tusk::test
