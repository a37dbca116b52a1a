#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "impactlab/frame/frame.hpp"

namespace impactlab::session {

/// Two simulated times closer than this, in seconds, are the same moment.
inline constexpr double same_moment = 1e-9;

using FramePointer = std::shared_ptr<const frame::Frame>;

/// What a frame takes, without what it shares: its backdrop, resting contacts, models and names.
std::size_t bytes_of(const frame::Frame& frame);

/// The stored frames of one run, within a memory budget. Past the budget the older frames thin out
/// evenly; the first, the last two and those around the focus stay. Copies share their frames.
class Timeline {
 public:
  explicit Timeline(std::size_t budget) : budget_(budget) {}

  /// Stores a step, in its place and instead of any earlier frame of it.
  void put(FramePointer frame);
  /// Forgets the frames after `time`.
  void cut(double time);

  std::size_t budget() const { return budget_; }
  void set_budget(std::size_t bytes);
  /// The time that is being looked at.
  void focus_on(double time) { focus_ = time; }

  /// In order of step.
  std::span<const FramePointer> frames() const { return frames_; }
  std::size_t bytes() const { return bytes_; }

  /// Those from `from` up to but not at `to`, in order of time, including those of frames that have
  /// thinned out. Only if they alone outgrow a quarter of the budget are the faintest forgotten.
  std::span<const frame::Impact> impacts(double from, double to) const;

  // These need at least one frame.

  const frame::Frame& last() const { return *frames_.back(); }
  /// The first frame at or after `time`, or else the last.
  std::size_t index_at(double time) const;
  /// Blended between the stored frames on either side.
  frame::Frame at(double time) const;
  /// Whether steps are missing around `time`.
  bool is_thin(double time) const;

 private:
  void count_in(const frame::Frame& frame);
  void count_out(const frame::Frame& frame);
  /// With its part of what it shares.
  std::size_t share_of(const frame::Frame& frame) const;
  void thin();
  void keep_impacts(const frame::Frame& frame);

  std::vector<FramePointer> frames_;
  std::vector<frame::Impact> impacts_;
  std::unordered_map<const void*, std::size_t> users_;  ///< Of each part that frames share.
  std::size_t budget_;
  std::size_t bytes_ = 0;
  std::int64_t stride_ = 2;  ///< Thinning leaves one frame in this many steps.
  double focus_ = 0;
};

}  // namespace impactlab::session
