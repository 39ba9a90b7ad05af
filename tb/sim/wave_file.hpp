// Writes a waveform file safely. Verilator's FST writer unlinks whatever is at its path, ignores
// failed writes, and takes a SIGBUS when it maps a file that a full disk has cut short. So it is
// given an unlinked scratch file, which is checked and then copied.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>

namespace pto::sim {

class WaveFile {
 public:
  // `open` makes the FST writer create the file that it is given, and says whether it did.
  WaveFile(std::filesystem::path path, const std::function<bool(const char*)>& open);

  // Calls the FST writer. A bus error in it becomes an InputError, after which the writer is in no
  // state to be used or destroyed.
  void guard(const std::function<void()>& call) const;

  // After the FST writer has closed its file.
  void commit();

 private:
  [[nodiscard]] bool is_complete();

  std::filesystem::path path_;
  std::ifstream scratch_;
};

}  // namespace pto::sim
