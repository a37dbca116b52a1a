#include "impactlab/capture/recorder.hpp"

#include <cmath>
#include <cstdio>
#include <optional>
#include <utility>

#include "impactlab/capture/observer.hpp"
#include "impactlab/capture/sinks.hpp"

namespace impactlab::capture {

using detail::BlockHead;

class Recorder::Parts {
 public:
  Parts(btDynamicsWorld& world, std::filesystem::path path, Options options)
      : path_(std::move(path)), options_(std::move(options)) {
    try {
      if (!(options_.length_unit > 0 && options_.keep_seconds >= 0))
        throw std::invalid_argument("length_unit must be above 0, and keep_seconds not below it");
      if (options_.keep_seconds > 0) {
        flight_.emplace(options_.keep_seconds);
      } else {
        file_.emplace(path_, 0);
      }
      observer_.emplace(world, static_cast<float>(options_.length_unit));
    } catch (const std::exception& failure) {
      stop(failure);
    }
    // A level that is yet to be built is no first step.
    attempt([&](detail::Observer& observer) {
      if (observer.has_dynamic_bodies()) record_step(observer.clock().now());
    });
  }

  /// Does nothing once the recording has ended.
  template <class Work>
  void attempt(const Work& work) {
    if (!observer_) return;
    try {
      work(*observer_);
    } catch (const std::exception& failure) {
      stop(failure);
    }
  }

  void record_step(const BlockHead& head) {
    changes_.clear();
    motion_.clear();
    observer_->observe(head.step_length, changes_, motion_);
    for (const auto& [object, text] : std::exchange(early_notes_, {}))
      record_note(observer_->id_of(object), text);
    write(head, changes_.bytes(), motion_.bytes());
  }

  void note(const btCollisionObject* object, std::string_view text) {
    text = text.substr(0, detail::longest_text);
    const Id id = object != nullptr ? observer_->current_id(*object) : no_id;
    if (object == nullptr || id != no_id) return record_note(id, text);
    early_notes_.emplace_back(object, text);
  }

  void close() {
    for (const auto& [object, text] : early_notes_) record_note(no_id, text);
    if (file_) write({.time = observer_->clock().now().time, .kind = BlockHead::end}, {}, {});
  }

  bool save(const std::filesystem::path& path) {
    try {
      if (!flight_) throw std::logic_error("only a flight recorder can save; set keep_seconds");
      flight_->save(path);
      return true;
    } catch (const std::exception& failure) {
      report(path, failure.what());
      return false;
    }
  }

  const std::filesystem::path& path() const { return path_; }
  const std::string& error() const { return error_; }

 private:
  void record_note(Id body, std::string_view text) {
    detail::Encoder content;
    content.put(body);
    content.put_list(text);
    write({.time = observer_->clock().now().time, .kind = BlockHead::note}, content.bytes(), {});
  }

  void write(const BlockHead& head, detail::Bytes changes, detail::Bytes motion) {
    const BlockHead whole = detail::sealed(head, changes, motion);
    if (flight_) flight_->add(whole, changes, motion);
    if (file_) file_->add(whole, changes, motion);
  }

  void stop(const std::exception& failure) {
    observer_.reset();
    file_.reset();
    report(path_, std::string(failure.what()) + "; the recording has stopped");
  }

  void report(const std::filesystem::path& path, const std::string& cause) {
    const std::u8string name = path.u8string();
    error_ = std::string(name.begin(), name.end()) + ": " + cause;
    if (options_.on_error) return options_.on_error(error_);
    std::fprintf(stderr, "impactlab::capture: %s\n", error_.c_str());
  }

  std::filesystem::path path_;
  Options options_;
  std::string error_;
  std::optional<detail::Observer> observer_;
  std::optional<detail::FileSink> file_;
  std::optional<detail::FlightSink> flight_;
  detail::Encoder changes_;
  detail::Encoder motion_;
  /// On objects that have yet to be seen in the world.
  std::vector<std::pair<const btCollisionObject*, std::string>> early_notes_;
};

Recorder::Recorder(btDynamicsWorld& world, const std::filesystem::path& path,
                   const Options& options)
    : parts_(std::make_unique<Parts>(world, path, options)) {}

Recorder::~Recorder() {
  try {
    parts_->attempt([&](detail::Observer&) { parts_->close(); });
  } catch (...) {  // NOLINT(bugprone-empty-catch): reporting has failed, and the game must go on.
  }
}

void Recorder::record(double elapsed) {
  parts_->attempt([&](detail::Observer& observer) {
    if (!(elapsed >= 0 && std::isfinite(elapsed)))
      throw std::invalid_argument("record was given a time of " + std::to_string(elapsed));
    if (observer.clock().advance(elapsed)) parts_->record_step(observer.clock().now());
  });
}

void Recorder::name(const btCollisionObject& object, std::string_view name) {
  parts_->attempt([&](detail::Observer& observer) {
    observer.name(object, name.substr(0, detail::longest_text));
  });
}

void Recorder::name(const btTypedConstraint& joint, std::string_view name) {
  parts_->attempt([&](detail::Observer& observer) {
    observer.name(joint, name.substr(0, detail::longest_text));
  });
}

void Recorder::note(std::string_view text) {
  parts_->attempt([&](detail::Observer&) { parts_->note(nullptr, text); });
}

void Recorder::note(const btCollisionObject& object, std::string_view text) {
  parts_->attempt([&](detail::Observer&) { parts_->note(&object, text); });
}

void Recorder::reshaped(const btCollisionShape& shape) {
  parts_->attempt([&](detail::Observer& observer) { observer.reshaped(shape); });
}

bool Recorder::save() {
  return parts_->save(parts_->path());
}

bool Recorder::save(const std::filesystem::path& path) {
  return parts_->save(path);
}

const std::string& Recorder::error() const {
  return parts_->error();
}

}  // namespace impactlab::capture
