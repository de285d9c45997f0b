#include "jobs/query/packed_fields.h"

namespace tusk::jobs::query {
namespace {

constexpr char kFirstLetter = 'a';

// In quotes and with C's escapes, as git prints an awkward name.
void PrintField(Text field, mr::TextBuilder& out) {
  constexpr Text kSpecial = "\t\n\r\"\\";
  constexpr Text kLetters = "tnr\"\\";
  const bool looks_quoted = field.starts_with('"') && field.contains('\\');
  if (!looks_quoted && field.find_first_of("\t\n\r") == Text::npos) return out.Append(field);
  out.Append('"');
  for (const char byte : field) {
    const size_t special = kSpecial.find(byte);
    if (special != Text::npos) out.Append('\\');
    out.Append(special == Text::npos ? byte : kLetters[special]);
  }
  out.Append('"');
}

}  // namespace

void PackEscaping(const Text* cells, std::span<const size_t> columns, mr::TextBuilder& out) {
  for (const size_t column : columns) {
    for (const char byte : cells[column]) {
      const bool is_special = static_cast<uint8_t>(byte) <= kEscape;
      if (is_special) out.Append(kEscape);
      out.Append(is_special ? static_cast<char>(kFirstLetter + byte) : byte);
    }
    out.Append('\t');
  }
  out.set_end(out.end() - 1);
}

Text Unescape(Text field, std::string& storage) {
  if (!field.contains(kEscape)) return field;
  storage.clear();
  for (size_t at = 0; at < field.size(); ++at) {
    storage += field[at] == kEscape ? static_cast<char>(field[++at] - kFirstLetter) : field[at];
  }
  const size_t size = storage.size();
  return Text(storage.append(Line::kPadding, '\0')).substr(0, size);
}

void LineWriter::Print(size_t begin, mr::TextBuilder& out) {
  thread_local std::string line;
  thread_local std::string storage;
  line = out.view().substr(begin);
  out.set_end(out.data() + begin);
  for (Halves rest = {.head = {}, .tail = line, .found = true}; rest.found;) {
    rest = Cut(rest.tail, '\t');
    PrintField(Unescape(rest.head, storage), out);
    if (rest.found) out.Append('\t');
  }
}

}  // namespace tusk::jobs::query
