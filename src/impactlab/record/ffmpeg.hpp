#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace impactlab::record {

/// A running ffmpeg, started without a shell and in a process group of its own, so that Ctrl-C at
/// the terminal does not stop it before it has finished the file. It is killed with this object.
/// Failures throw std::runtime_error with what ffmpeg said.
class Ffmpeg {
 public:
  /// `purpose` is the file that messages name. In the `background` it yields to other work.
  Ffmpeg(std::vector<std::string> arguments, std::string purpose, bool background = false);
  ~Ffmpeg();
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;

  void write(std::span<const std::uint8_t> bytes);
  /// Ends its input and waits for it.
  void finish();

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    ~Descriptor() { reset(-1); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    void reset(int number);
    int get() const { return number_; }

   private:
    int number_ = -1;
  };

  int wait();
  std::string complaints() const;
  [[noreturn]] void fail(int status) const;

  std::string purpose_;
  Descriptor input_;
  Descriptor log_;
  pid_t id_ = 0;
};

}  // namespace impactlab::record
