#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "impactlab/record/output.hpp"

namespace impactlab::record {

/// Feeds a sink from a thread of its own, so that drawing and encoding overlap. Only a few pictures
/// wait between the two, whatever the video's length. The sink's failures are thrown from the next
/// call. Unless it is finished, it leaves no file.
class Encoder {
 public:
  explicit Encoder(std::unique_ptr<Sink> sink);
  ~Encoder();
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  /// Whether `add` would return at once.
  bool has_room() const;
  /// The picture lasts for `repeats` frames.
  void add(render::Image image, int repeats = 1);
  /// These go straight to the sink.
  void add_sound(std::span<const audio::Sample> samples) { sink_->add_sound(samples); }
  std::string note() const { return sink_->note(); }
  /// As Sink::finish.
  std::filesystem::path finish(bool whole);

 private:
  void work();
  void stop();

  std::unique_ptr<Sink> sink_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<render::Image, int>> waiting_;
  std::exception_ptr failure_;
  bool closed_ = false;
  std::thread worker_;
};

}  // namespace impactlab::record
