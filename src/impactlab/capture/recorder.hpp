#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

class btCollisionObject;
class btCollisionShape;
class btDynamicsWorld;
class btTypedConstraint;

namespace impactlab::capture {

struct Options {
  /// Above 0, the recorder is a flight recorder: it keeps this many seconds in memory, and writes
  /// only when `save` is called.
  double keep_seconds = 0;
  /// Metres in one of the game's units.
  double length_unit = 1;
  /// Is told of each failure. Without it, failures are printed to the standard error.
  std::function<void(const std::string&)> on_error;
};

/// Records a Bullet world for the lab. It only reads the world, and only in its constructor and in
/// `record`. It throws nothing: a failure is reported, ends the recording, and leaves the steps so
/// far readable. Use it on the thread that steps the world.
class Recorder {
 public:
  /// Replaces the file, and records the world as it is.
  Recorder(btDynamicsWorld& world, const std::filesystem::path& path, const Options& options = {});
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Call it after each `stepSimulation`, with the same time. When it returns, the step is with the
  /// operating system, so it outlasts a crash of the game.
  void record(double elapsed);

  /// Before or after it joins the world. Under a second name it counts as a new body, which suits
  /// objects from a pool.
  void name(const btCollisionObject& object, std::string_view name);
  void name(const btTypedConstraint& joint, std::string_view name);

  /// Marks this moment on the timeline, and in an object's history.
  void note(std::string_view text);
  void note(const btCollisionObject& object, std::string_view text);

  /// Records a shape again. Only a change to a mesh or to heights that leaves the shape's bounds as
  /// they were needs it.
  void reshaped(const btCollisionShape& shape);

  /// Writes what a flight recorder holds, to its own path or to another. Returns whether it could;
  /// the recording goes on either way.
  bool save();
  bool save(const std::filesystem::path& path);

  /// The last failure; empty if there was none.
  const std::string& error() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace impactlab::capture
