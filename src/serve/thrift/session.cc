#include "serve/thrift/session.h"

#include <algorithm>

#include "base/strings.h"

namespace tusk::serve::thrift {
namespace {

struct Family {
  Text names;
  void (*run)(Call& call);
};

// clang-format off
constexpr std::array kFamilies = {
    Family{"get getVer getVerTs", GetCells},
    Family{"getRow getRowTs getRowWithColumns getRowWithColumnsTs "
           "getRows getRowsTs getRowsWithColumns getRowsWithColumnsTs", GetRows},
    Family{"mutateRow mutateRowTs mutateRows mutateRowsTs", MutateRows},
    Family{"scannerGet scannerGetList", NextRows},
    Family{"scannerOpen scannerOpenTs scannerOpenWithPrefix scannerOpenWithScan "
           "scannerOpenWithStop scannerOpenWithStopTs", OpenScan},
    Family{"scannerClose", [](Call& call) { call.session.Close(call.Take().number); }},
    Family{"deleteAll deleteAllTs deleteAllRow deleteAllRowTs", DeleteAll},
    Family{"atomicIncrement", IncrementOne},
    Family{"increment incrementRows", IncrementMany},
    Family{"append", AppendCells},
    Family{"checkAndPut", CheckAndPut},
    Family{"getTableNames", ListTables},
    Family{"createTable", CreateTable},
    Family{"getColumnDescriptors", DescribeFamilies},
    Family{"getTableRegions", DescribeRegions},
    Family{"deleteTable", [](Call& call) { call.session.store.Drop(call.Take().bytes); }},
    Family{"compact", [](Call& call) { call.session.store.Flush(call.Take().bytes); }},
    Family{"majorCompact", [](Call& call) { call.session.store.MajorCompact(call.Take().bytes); }},
    Family{"enableTable disableTable", SetEnabled},
    Family{"isTableAvailable", CheckAvailable},
    Family{"isTableEnabled", [](Call& call) {
      call.Return(Type::kBool).Bool(call.session.store.Describe(call.Take().bytes).enabled);
    }},
};
// clang-format on

// IOError is the first exception of every method. Only some can throw the others.
int16_t FieldOfException(Text method, ErrorCode code) {
  constexpr Text kTakeIllegalArgument =
      "atomicIncrement checkAndPut mutateRow mutateRowTs mutateRows mutateRowsTs "
      "scannerClose scannerGet scannerGetList";
  if (code == ErrorCode::kExists && method == "createTable") return 3;
  const bool is_callers = code == ErrorCode::kUsage || code == ErrorCode::kLimit;
  return is_callers && ListHas(kTakeIllegalArgument, ' ', method) ? 2 : 1;
}

}  // namespace

Reply Session::Answer(const Message& request) {
  constexpr int32_t kUnknownMethod = 1;
  std::erase_if(scanners_, [this](const auto& entry) {
    return std::chrono::steady_clock::now() - entry.second.used > idle_limit_;
  });
  const auto* const family = std::ranges::find_if(
      kFamilies, [&](const Family& each) { return ListHas(each.names, ' ', request.name); });
  Reply reply(request, /*is_understood=*/family != kFamilies.end());
  if (family == kFamilies.end()) {
    reply.Field(1, Type::kBytes).Bytes("Invalid method name: ", Quote(request.name));
    return std::move(reply.Field(2, Type::kI32).I32(kUnknownMethod));
  }
  try {
    Call call(*this, request, reply);
    family->run(call);
  } catch (const Error& error) {
    reply = Reply(request);
    reply.Field(FieldOfException(request.name, error.code()), Type::kStruct);
    reply.Field(1, Type::kBytes).Bytes(error.what()).EndStruct();
  }
  return reply;
}

Table& Session::TableNamed(const std::string& name) {
  if (!table_ || name != table_name_) table_ = store.Open(name);
  table_name_ = name;
  return *table_;
}

int32_t Session::Keep(OpenScanner scanner) {
  constexpr size_t kMostScanners = 100;
  if (scanners_.size() == kMostScanners)
    throw Error(ErrorCode::kLimit,
                Concat("a connection may have at most ", kMostScanners, " scanners open"));
  scanner.used = std::chrono::steady_clock::now();
  opened_ = opened_ % INT32_MAX + 1;
  scanners_[opened_] = std::move(scanner);
  return opened_;
}

OpenScanner& Session::Find(int64_t id) {
  const auto found = scanners_.find(id);
  if (found == scanners_.end())
    throw Error(
        ErrorCode::kUsage,
        "scanner ID is invalid: it is another connection's, was closed, or was idle for too long");
  found->second.used = std::chrono::steady_clock::now();
  return found->second;
}

void Session::Close(int64_t id) {
  Find(id);
  scanners_.erase(id);
}

}  // namespace tusk::serve::thrift
