#include "impactlab/record/ffmpeg.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <system_error>
#include <utility>

namespace impactlab::record {
namespace {

constexpr std::size_t longest_complaint = 600;

platform::Process start_ffmpeg(std::vector<std::string> arguments, const std::string& purpose,
                               bool background) {
  arguments.insert(arguments.begin(),
                   {"ffmpeg", "-nostdin", "-loglevel", "error", "-xerror", "-y"});
  try {
    return platform::Process(std::move(arguments), background ? platform::Priority::background
                                                              : platform::Priority::normal);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    throw std::runtime_error(
        fmt::format("cannot write {}: ffmpeg is not on the PATH. Install it (on Debian: apt "
                    "install ffmpeg), or record PNG files, which do not need it",
                    purpose));
  }
}

}  // namespace

Ffmpeg::Ffmpeg(std::vector<std::string> arguments, std::string purpose, bool background)
    : purpose_(std::move(purpose)),
      process_(start_ffmpeg(std::move(arguments), purpose_, background)) {}

std::string Ffmpeg::ask(const std::string& option, const std::string& purpose) {
  platform::Process process = start_ffmpeg({option}, purpose, false);
  process.wait();
  return process.output();
}

void Ffmpeg::write(std::span<const std::uint8_t> bytes) {
  if (!process_.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
    fail(process_.wait());
}

void Ffmpeg::finish() {
  // Some releases exit with 0 after failing to write the end of a file, but they do complain.
  const platform::Process::Exit exit = process_.wait();
  if (!exit.is_clean() || process_.errors().find("Error") != std::string::npos) fail(exit);
}

void Ffmpeg::fail(const platform::Process::Exit& exit) const {
  std::string said = process_.errors().substr(0, longest_complaint);
  said.erase(said.find_last_not_of(" \n") + 1);
  if (said.find("No space left") != std::string::npos) {
    throw std::runtime_error(
        fmt::format("cannot write {}: No space left on device; the disk is full", purpose_));
  }
  const std::string fate = !exit.signal.empty() ? fmt::format("was stopped ({})", exit.signal)
                           : exit.status != 0   ? fmt::format("failed with status {}", exit.status)
                                                : "did not finish the file";
  throw std::runtime_error(fmt::format("cannot write {}: ffmpeg {}{}{}", purpose_, fate,
                                       said.empty() ? "" : ":\n", said));
}

}  // namespace impactlab::record
