#pragma once

// The child's side of Hadoop Pipes.

#include <mutex>

#include "base/socket.h"
#include "tusk/config.h"

namespace tusk::mr {

// One thread may receive while any send.
class PipesConnection {
 public:
  // Connects to the Java task that started this process, and reads what it is to do.
  PipesConnection();

  const Config& job_properties() const { return properties_; }
  bool is_map() const { return is_map_; }

  // In a reducer. Returns false after the last.
  bool ReceiveValue(std::string& value);

  void SendPair(uint32_t partition, Text key, Text value);
  void SendProgress(float share);
  void SendDone();

 private:
  int64_t ReadNumber();
  std::string ReadText() { return socket_.ReadBytes(ReadNumber()); }
  void Expect(int64_t message);
  void Send(Text first, Text second = {});

  Socket socket_;
  std::mutex sending_;
  Config properties_;
  bool is_map_ = false;
};

}  // namespace tusk::mr
