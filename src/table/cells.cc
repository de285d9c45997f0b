#include <algorithm>
#include <charconv>
#include <utility>

#include "base/strings.h"
#include "table/encoding.h"
#include "tusk/error.h"

namespace tusk {
namespace {

Cell CellAt(Text column, CellKind kind, int64_t timestamp) {
  const auto [family, qualifier] = table::ParseColumn(column);
  return {
      .family = family, .qualifier = qualifier, .value = {}, .timestamp = timestamp, .kind = kind};
}

}  // namespace

void table::ThrowMalformed() {
  throw Error(ErrorCode::kCorrupt, "a table's data is malformed; restore the store from a copy");
}

void table::AppendCell(const Cell& cell, std::string& out) {
  AppendVarint(out, 0);
  AppendText(out, cell.family);
  AppendText(out, cell.qualifier);
  AppendVarint(out, cell.timestamp ^ kNow);  // Which makes the usual one short.
  AppendVarint(out, cell.ttl_ms);
  AppendVarint(out, std::to_underlying(cell.kind));
  AppendText(out, cell.value);
}

void table::DecodeCells(Text encoded, std::span<const Column> known, std::vector<Cell>& out) {
  for (Unpacker in(encoded); !in.done();) {
    if (const uint64_t tag = in.TakeVarint(); tag > 0) {
      if (tag > known.size()) ThrowMalformed();
      out.push_back({known[tag - 1].family, known[tag - 1].qualifier, in.TakeText()});
      continue;
    }
    Cell& cell = out.emplace_back();
    cell.family = in.TakeText();
    cell.qualifier = in.TakeText();
    cell.timestamp = static_cast<int64_t>(in.TakeVarint()) ^ kNow;
    cell.ttl_ms = static_cast<int64_t>(in.TakeVarint());
    cell.kind = static_cast<CellKind>(in.TakeVarint());
    cell.value = in.TakeText();
  }
}

Mutation& Mutation::Put(Text column, Text value, int64_t timestamp, int64_t ttl_ms) {
  Cell cell = CellAt(column, CellKind::kPut, timestamp);
  cell.value = value;
  cell.ttl_ms = ttl_ms;
  return Add(cell);
}

Mutation& Mutation::DeleteVersion(Text column, int64_t timestamp) {
  return Add(CellAt(column, CellKind::kDeleteVersion, timestamp));
}

Mutation& Mutation::DeleteFamilyVersion(Text family, int64_t timestamp) {
  return Add(CellAt(family, CellKind::kDeleteFamilyVersion, timestamp));
}

Mutation& Mutation::DeleteColumn(Text column, int64_t timestamp) {
  return Add(CellAt(column, CellKind::kDeleteColumn, timestamp));
}

Mutation& Mutation::DeleteFamily(Text family, int64_t timestamp) {
  return Add(CellAt(family, CellKind::kDeleteFamily, timestamp));
}

Mutation& Mutation::Add(const Cell& cell) {
  table::AppendCell(cell, cells_);
  return *this;
}

std::vector<Cell> Mutation::cells() const {
  std::vector<Cell> cells;
  table::DecodeCells(cells_, {}, cells);
  return cells;
}

void detail::ThrowWrongSize(Text bytes, size_t size) {
  throw Error(ErrorCode::kBadValue,
              Concat("the value '", ToStringBinary(bytes.substr(0, 40)), "' has ", bytes.size(),
                     " bytes, and the type that it is read as has ", size));
}

std::string ToStringBinary(Text bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\') {
      text += byte;
    } else {
      text += Concat("\\x", AsciiUppercase(HexByte(byte)));
    }
  }
  return text;
}

std::string FromStringBinary(Text text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    const Text escape = text.substr(at, 4);
    uint8_t byte = 0;
    const bool is_escape =
        escape.size() == 4 && escape.starts_with("\\x") &&
        std::from_chars(escape.begin() + 2, escape.end(), byte, 16).ptr == escape.end();
    bytes += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 3;
  }
  return bytes;
}

}  // namespace tusk
