#include "tb/verify/board/rig.hpp"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace pto::rig {
namespace {

constexpr int kOpenFlags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;

void require_terminal(bool success) {
  if (!success) throw std::system_error(errno, std::generic_category(), "no pseudo-terminal");
}

std::string unlock(int master) {
  std::array<char, 128> name{};
  require_terminal(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 &&
                   ptsname_r(master, name.data(), name.size()) == 0);
  return name.data();
}

Bytes filtered(const Rig::Filter& filter, std::span<const uint8_t> bytes) {
  if (!filter) return {bytes.begin(), bytes.end()};
  Bytes result;
  for (const uint8_t byte : bytes) {
    for (const uint8_t passed : filter(byte)) result.push_back(passed);
  }
  return result;
}

}  // namespace

Rig::Rig(Device& device)
    : wire_(device),
      master_(posix_openpt(kOpenFlags)),
      port_(unlock(master_.number())),
      slave_(open(port_.c_str(), kOpenFlags)) {
  termios settings{};
  require_terminal(tcgetattr(slave_.number(), &settings) == 0);
  cfmakeraw(&settings);
  require_terminal(tcsetattr(slave_.number(), TCSANOW, &settings) == 0);
}

void Rig::step() {
  constexpr unsigned kCycles = 256;
  constexpr int kIdleMilliseconds = 10;
  std::array<uint8_t, 512> buffer{};
  pollfd watched{master_.number(), POLLIN, 0};
  if (wire_.unsent() < buffer.size() &&
      poll(&watched, 1, wire_.idle() ? kIdleMilliseconds : 0) > 0) {
    const ssize_t count = read(master_.number(), buffer.data(), buffer.size());
    if (count > 0) wire_.send(filtered(to_board, {buffer.data(), static_cast<size_t>(count)}));
  }
  send_to_host(filtered(to_host, wire_.run(kCycles)));
}

void Rig::send_to_host(std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(master_.number(), bytes.data(), bytes.size());
    if (count <= 0) return;
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

}  // namespace pto::rig
