#include "fs/cluster/failover.h"

#include <algorithm>
#include <cerrno>

#include "base/log.h"
#include "base/strings.h"

namespace tusk {

ServerError::ServerError(Text java_class, Text message)
    : Error(ErrorCode::kIo, Escape(Cut(message.empty() ? java_class : message, '\n').head)),
      java_class_(java_class.substr(java_class.rfind('.') + 1)) {}

Error ServerError::About(Text operation, Text path) const {
  const auto says = [this](Text words) { return cause().contains(words); };
  const auto refuse = [&](Text what) {
    return Error(ErrorCode::kUnsupported, operation, path, what);
  };
  if (Is("FileNotFoundException"))
    return FromErrno(says("is not a file") ? EISDIR : ENOENT, operation, path);
  if (Is("FileAlreadyExistsException")) return FromErrno(EEXIST, operation, path);
  if (Is("PathIsNotEmptyDirectoryException")) return FromErrno(ENOTEMPTY, operation, path);
  if (Is("ParentNotDirectoryException") ||
      (Is("AccessControlException") && says("is not a directory")))
    return {ErrorCode::kNotFound, operation, path, "Not a directory"};
  if (Is("UnknownCryptoProtocolVersionException"))
    return refuse("tusk cannot use an encryption zone");
  if (says("SIMPLE authentication is not enabled"))
    return refuse("the cluster needs Kerberos, which tusk does not have");
  return {ErrorCode::kIo, operation, path, cause()};
}

Milliseconds ConnectLimit(const Config& site) {
  return Milliseconds(std::max<int64_t>(site.GetInt("ipc.client.connect.timeout", 20'000), 1));
}

Milliseconds SilenceLimit(const Config& site) {
  // To Hadoop, zero is no limit.
  const int64_t limit = site.GetInt("dfs.client.socket-timeout", 0);
  return Milliseconds(limit > 0 ? limit : 60'000);
}

bool AwaitNameNode(const std::function<bool()>& is_done) {
  constexpr std::chrono::seconds kLimit(90);
  for (Milliseconds waited(0); !is_done();) {
    if (waited > kLimit) return false;
    const Milliseconds pause = std::clamp(waited / 2, Milliseconds(1), Milliseconds(1000));
    SleepFor(pause);
    ReportLongWait("the DataNodes to report to the NameNode", waited, waited + pause);
    waited += pause;
  }
  return true;
}

Failover::Failover(const Config& site, Text authority, Text address_property, int usual_port)
    : authority_(authority),
      most_rounds_(site.GetInt("dfs.client.failover.max.attempts", 15)),
      first_pause_(site.GetInt("dfs.client.failover.sleep.base.millis", 500)),
      longest_pause_(site.GetInt("dfs.client.failover.sleep.max.millis", 15'000)) {
  const auto add = [&](Text address) { addresses_.push_back(WithPort(address, usual_port)); };
  const std::string prefix = Concat(address_property, ".", authority);
  const std::string names = site.Get(Concat("dfs.ha.namenodes.", authority));
  for (const Text name : SplitList(names, ',')) {
    const std::string property = Concat(prefix, ".", Trim(name));
    if (!site.Has(property))
      throw Error(ErrorCode::kUsage, Concat(Escape(property), " is not set"));
    add(Trim(site.Get(property)));
  }
  if (addresses_.empty()) add(Trim(site.Get(prefix, authority)));
}

void Failover::Run(bool is_repeatable,
                   const std::function<void(const std::string& address, int tries)>& attempt) {
  Milliseconds pause = first_pause_;
  std::vector<std::string> faults;
  for (int tries = 0;; ++tries) {
    size_t index = active_;
    bool stays = false;
    try {
      attempt(addresses_[index], tries);
      has_answered_ = true;
      return;
    } catch (const ServerError& error) {
      stays = error.Is("RetriableException");
      if (!stays && !error.Is("StandbyException") && !error.Is("ObserverRetryOnActiveException"))
        throw;
      faults.push_back(Concat("the NameNode at ", addresses_[index], " says: ", error.what()));
    } catch (const ConnectionError& error) {
      // One that is alone, and has never answered, is more likely misnamed than restarting.
      if ((error.was_connected && !is_repeatable) || (addresses_.size() == 1 && !has_answered_))
        throw;
      faults.emplace_back(error.what());
    }
    if (!stays) active_.compare_exchange_strong(index, (index + 1) % addresses_.size());
    if (faults.size() < addresses_.size()) continue;
    const std::string story =
        Concat("no NameNode of ", Escape(authority_), " is ready:\n  ", Join(faults, "\n  "));
    const size_t rounds = tries / addresses_.size() + 1;
    if (std::cmp_greater_equal(rounds, most_rounds_)) throw Error(ErrorCode::kIo, story);
    // The first failure may be only a connection that had been idle for too long.
    if (rounds > 1) {
      if (rounds == 3) Log(Concat("Trying again, since ", story, "\n"));
      SleepFor(std::exchange(pause, std::min(2 * pause, longest_pause_)));
    }
    faults.clear();
  }
}

}  // namespace tusk
