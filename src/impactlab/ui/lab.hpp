#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "impactlab/scene/settings.hpp"
#include "impactlab/session/session.hpp"
#include "impactlab/ui/notices.hpp"

namespace impactlab::ui {

/// The open session as the window sees it: what is on show, and the changes that wait to be made.
class Lab {
 public:
  Lab(std::unique_ptr<session::Session> session, Notices& notices);

  /// Another one after `adopt`.
  const session::Session& session() const { return *session_; }
  const scene::Scene& scene() const { return session_->scene(); }

  /// scene::settings, kept until the scene changes.
  const std::vector<scene::Setting>& settings(std::string_view key) const;
  /// What the scene's file has for a key; null if it has no such key.
  const scene::Value* file_value(std::string_view key) const;

  /// What is on show of a variant, blended. Without an index, of the one in focus.
  const frame::Frame& frame(std::size_t variant) const { return frames_.at(variant); }
  const frame::Frame& frame() const { return frames_.at(focus); }
  std::size_t focus = 0;  ///< The variant that the mouse was last over.

  /// These grow with each `adopt`, and with each change of the scene, `adopt` included.
  std::uint64_t openings() const { return openings_; }
  std::uint64_t revision() const { return revision_base_ + session_->revision(); }

  // Changes wait until the frame is drawn, so that no reference goes stale under a panel. One that
  // fails becomes a notice.
  void later(std::function<void(session::Session&)> change);
  void set(std::string key, std::string value, bool continues = false);
  void apply(sim::Command command);
  /// As in session::Session. The camera stays.
  void replace_scene(scene::Scene scene, std::string label, bool continues = false);
  void restyle(scene::Scene scene, std::string label, bool continues = false);
  void pause();
  /// Pauses at that time, once the run has got there.
  void go_to(double time);

  // For the viewer's loop, and within `later`.
  void adopt(std::unique_ptr<session::Session> session);
  void run_changes();
  /// Plays on by a frame's wall time.
  void play(double frame_time, session::Deadline deadline);
  void note_camera(const glm::vec3& eye, const glm::vec3& target, float fov);
  void refresh_frames();

 private:
  using Lookups = std::map<std::string, std::vector<scene::Setting>, std::less<>>;

  void report_warnings();

  Notices& notices_;
  std::unique_ptr<session::Session> session_;
  std::vector<frame::Frame> frames_;
  std::vector<std::function<void(session::Session&)>> changes_;
  mutable Lookups settings_;
  mutable Lookups file_settings_;
  std::string failures_;
  std::set<std::string> warned_;
  std::uint64_t looked_up_revision_ = 0;
  std::uint64_t openings_ = 0;
  std::uint64_t revision_base_ = 0;
};

}  // namespace impactlab::ui
