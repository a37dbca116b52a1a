#include "impactlab/session/timeline.hpp"

#include <algorithm>
#include <array>

namespace impactlab::session {
namespace {

/// Thinning frees this much more than it must, so that it seldom runs.
constexpr std::size_t headroom_divisor = 8;
/// The frames around the focus may take one part in this many of the budget.
constexpr std::size_t focus_divisor = 4;
constexpr std::size_t always_kept = 2;
constexpr std::size_t impacts_divisor = 4;

template <class Item>
std::size_t bytes_of(const std::vector<Item>& items) {
  return items.capacity() * sizeof(Item);
}

/// Where each part is that a frame may share with others, and its bytes.
std::array<std::pair<const void*, std::size_t>, 2> shared_parts(const frame::Frame& frame) {
  const auto& backdrop = frame.bodies.backdrop();
  const auto& contacts = frame.resting_contacts;
  return {{{backdrop.get(), backdrop ? bytes_of(backdrop->bodies) : 0},
           {contacts.get(), contacts ? bytes_of(*contacts) : 0}}};
}

}  // namespace

std::size_t bytes_of(const frame::Frame& frame) {
  constexpr std::size_t bookkeeping = 128;
  std::size_t visits = bytes_of(frame.regions);
  for (const frame::Region& region : frame.regions) visits += bytes_of(region.visits);
  return sizeof frame + bookkeeping + frame.bodies.own().size_bytes() + bytes_of(frame.joints) +
         bytes_of(frame.projectiles) + bytes_of(frame.contacts) + bytes_of(frame.rays) + visits +
         bytes_of(frame.breakables) + bytes_of(frame.blasts) + bytes_of(frame.events) +
         bytes_of(frame.impacts);
}

void Timeline::count_in(const frame::Frame& frame) {
  bytes_ += bytes_of(frame);
  for (const auto& [part, bytes] : shared_parts(frame)) {
    if (users_[part]++ == 0) bytes_ += bytes;
  }
}

void Timeline::count_out(const frame::Frame& frame) {
  bytes_ -= bytes_of(frame);
  for (const auto& [part, bytes] : shared_parts(frame)) {
    if (--users_[part] > 0) continue;
    users_.erase(part);
    bytes_ -= bytes;
  }
}

std::size_t Timeline::share_of(const frame::Frame& frame) const {
  std::size_t sum = bytes_of(frame);
  for (const auto& [part, bytes] : shared_parts(frame)) sum += bytes / users_.at(part);
  return sum;
}

void Timeline::keep_impacts(const frame::Frame& frame) {
  impacts_.insert(impacts_.end(), frame.impacts.begin(), frame.impacts.end());
  if (impacts_.empty() || std::span(impacts_).size_bytes() <= budget_ / impacts_divisor) return;
  std::vector<float> energies(impacts_.size());
  std::ranges::transform(impacts_, energies.begin(), &frame::Impact::energy);
  const auto median = energies.begin() + std::ssize(energies) / 2;
  std::ranges::nth_element(energies, median);
  std::erase_if(impacts_, [&](const frame::Impact& impact) { return impact.energy() <= *median; });
}

std::span<const frame::Impact> Timeline::impacts(double from, double to) const {
  const auto first = std::ranges::lower_bound(impacts_, from, {}, &frame::Impact::time);
  return {first, std::ranges::lower_bound(first, impacts_.end(), to, {}, &frame::Impact::time)};
}

void Timeline::put(FramePointer frame) {
  if (frames_.empty() || frame->step > last().step) keep_impacts(*frame);
  count_in(*frame);
  const auto place = std::ranges::partition_point(
      frames_, [&](const FramePointer& stored) { return stored->step < frame->step; });
  if (place != frames_.end() && (*place)->step == frame->step) {
    count_out(**place);
    *place = std::move(frame);
  } else {
    frames_.insert(place, std::move(frame));
  }
  if (bytes_ > budget_) thin();
}

void Timeline::cut(double time) {
  while (frames_.size() > 1 && last().time > time + same_moment) {
    count_out(last());
    frames_.pop_back();
  }
  while (!impacts_.empty() && impacts_.back().time >= last().time) impacts_.pop_back();
}

void Timeline::set_budget(std::size_t bytes) {
  budget_ = bytes;
  stride_ = 2;
  if (bytes_ > budget_) thin();
}

std::size_t Timeline::index_at(double time) const {
  const auto found = std::ranges::partition_point(
      frames_, [&](const FramePointer& stored) { return stored->time < time - same_moment; });
  return std::min(static_cast<std::size_t>(found - frames_.begin()), frames_.size() - 1);
}

frame::Frame Timeline::at(double time) const {
  const std::size_t index = index_at(time);
  const frame::Frame& later = *frames_[index];
  if (index == 0 || time > later.time - same_moment) return later;
  const frame::Frame& earlier = *frames_[index - 1];
  return frame::blend(earlier, later, (time - earlier.time) / (later.time - earlier.time));
}

bool Timeline::is_thin(double time) const {
  const std::size_t index = index_at(time);
  return index > 0 && time < frames_[index]->time - same_moment &&
         frames_[index]->step - frames_[index - 1]->step > 1;
}

void Timeline::thin() {
  const std::size_t focus = index_at(focus_);
  std::size_t reach = 0;
  for (std::size_t spent = 0; reach < frames_.size(); ++reach) {
    if (reach <= focus) spent += share_of(*frames_[focus - reach]);
    if (focus + reach < frames_.size()) spent += share_of(*frames_[focus + reach]);
    if (reach >= always_kept && spent > budget_ / focus_divisor) break;
  }
  const auto is_kept = [&](std::size_t index) {
    return index + always_kept >= frames_.size() ||
           (index + reach > focus && index < focus + reach);
  };

  const std::size_t goal = budget_ - budget_ / headroom_divisor;
  for (;; stride_ *= 2) {
    std::int64_t kept_step = frames_.front()->step;
    for (std::size_t i = 1; i < frames_.size() && bytes_ > goal; ++i) {
      if (!frames_[i]) continue;
      if (is_kept(i) || frames_[i]->step / stride_ != kept_step / stride_) {
        kept_step = frames_[i]->step;
      } else {
        count_out(*frames_[i]);
        frames_[i].reset();
      }
    }
    if (bytes_ <= goal || stride_ > last().step) break;
  }
  std::erase(frames_, nullptr);
}

}  // namespace impactlab::session
