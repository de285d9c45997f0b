#include "base/proto.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "tusk/error.h"

namespace tusk {
namespace {

auto Decoding(const auto& decode) {
  try {
    return decode();
  } catch (const protozero::exception&) {
    throw Error(ErrorCode::kCorrupt, "a message is malformed");
  }
}

}  // namespace

ProtoWriter& ProtoWriter::Number(uint32_t field, uint64_t value) {
  protozero::pbf_writer(bytes_).add_uint64(field, value);
  return *this;
}

ProtoWriter& ProtoWriter::Signed(uint32_t field, int64_t value) {
  return Number(field, protozero::encode_zigzag64(value));
}

ProtoWriter& ProtoWriter::Fixed32(uint32_t field, uint32_t value) {
  protozero::pbf_writer(bytes_).add_fixed32(field, value);
  return *this;
}

ProtoWriter& ProtoWriter::Fixed64(uint32_t field, uint64_t value) {
  protozero::pbf_writer(bytes_).add_fixed64(field, value);
  return *this;
}

ProtoWriter& ProtoWriter::Bytes(uint32_t field, Text value) {
  protozero::pbf_writer(bytes_).add_bytes(field, value.data(), value.size());
  return *this;
}

std::string ProtoWriter::Delimited() const {
  std::string delimited;
  protozero::add_varint_to_buffer(&delimited, bytes_.size());
  return delimited + bytes_;
}

ProtoReader::ProtoReader(Text bytes) : bytes_(bytes) {
  Decoding([&] {
    using protozero::pbf_wire_type;
    for (protozero::pbf_reader in(bytes.data(), bytes.size()); in.next();) {
      Field& field = fields_.emplace_back(Field{.number = in.tag()});
      if (in.wire_type() == pbf_wire_type::length_delimited) {
        const protozero::data_view view = in.get_view();
        field.bytes = {view.data(), view.size()};
      } else if (in.wire_type() == pbf_wire_type::varint) {
        field.value = in.get_uint64();
      } else {
        field.value =
            in.wire_type() == pbf_wire_type::fixed64 ? in.get_fixed64() : in.get_fixed32();
      }
    }
  });
}

ProtoReader ProtoReader::TakeDelimited(Text& bytes) {
  return Decoding([&bytes] {
    const char* at = bytes.data();
    const uint64_t size = protozero::decode_varint(&at, bytes.end());
    if (size > static_cast<size_t>(bytes.end() - at)) throw protozero::end_of_buffer_exception();
    bytes = {at + size, bytes.end()};
    return ProtoReader({at, size});
  });
}

const ProtoReader::Field* ProtoReader::Find(uint32_t field) const {
  const auto found = std::ranges::find(fields_, field, &Field::number);
  return found == fields_.end() ? nullptr : &*found;
}

uint64_t ProtoReader::Number(uint32_t field) const { return Has(field) ? Find(field)->value : 0; }
int64_t ProtoReader::Signed(uint32_t field) const {
  return protozero::decode_zigzag64(Number(field));
}
Text ProtoReader::Bytes(uint32_t field) const { return Has(field) ? Find(field)->bytes : ""; }

std::vector<uint64_t> ProtoReader::AllNumbers(uint32_t field) const {
  std::vector<uint64_t> numbers;
  for (const Field& each : fields_) {
    if (each.number != field) continue;
    if (each.bytes.data() == nullptr) numbers.push_back(each.value);
    for (const char* at = each.bytes.begin(); at != each.bytes.end();)
      numbers.push_back(Decoding([&] { return protozero::decode_varint(&at, each.bytes.end()); }));
  }
  return numbers;
}

std::vector<Text> ProtoReader::AllBytes(uint32_t field) const {
  std::vector<Text> all;
  for (const Field& each : fields_) {
    if (each.number == field) all.push_back(each.bytes);
  }
  return all;
}

}  // namespace tusk
