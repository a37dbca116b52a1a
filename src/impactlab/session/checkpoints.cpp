#include "impactlab/session/checkpoints.hpp"

#include <algorithm>

namespace impactlab::session {
namespace {

/// Each holds a whole world.
constexpr std::size_t most_parked = 6;

}  // namespace

bool Checkpoints::tend(std::span<const Place> places, const Script& script) {
  if (job_.is_pending() && !places.empty() && goal_ > places.front().latest + same_moment)
    job_.cancel();  // It would run past the place that matters most.
  if (auto done = job_.take()) give(std::move(*done));
  if (job_.is_pending()) return true;

  std::vector<const Player*> placed;
  for (const Place& place : places) {
    const auto is_there = [&](const std::unique_ptr<Player>& player) {
      return player->has_reached(place.earliest - player->simulation.step_length()) &&
             !player->has_passed(place.latest);
    };
    if (const auto found = std::ranges::find_if(parked_, is_there); found != parked_.end()) {
      placed.push_back(found->get());
      continue;
    }
    goal_ = place.latest;
    job_.start(
        [this, goal = goal_, commands = script,
         player = remove_latest(goal_, placed)](platform::Progress& progress) mutable {
          if (!player) player = std::make_unique<Player>(scene_, threads_, commands);
          const sim::Simulation& simulation = player->simulation;
          while (simulation.time() + simulation.step_length() <= goal && !progress.cancelled)
            player->step(commands);
          return std::move(player);
        },
        platform::Priority::background);
    return true;
  }
  for (auto player = parked_.end(); parked_.size() > most_parked && player != parked_.begin();) {
    if (std::ranges::count(placed, (--player)->get()) == 0) player = parked_.erase(player);
  }
  return false;
}

std::unique_ptr<Player> Checkpoints::take(double time) {
  stop();
  return remove_latest(time, {});
}

void Checkpoints::give(std::unique_ptr<Player> player) {
  if (!player) return;
  const auto later = std::ranges::find_if(
      parked_, [&](const auto& other) { return other->has_passed(player->simulation.time()); });
  parked_.insert(later, std::move(player));
}

void Checkpoints::stop() {
  job_.cancel();
  if (job_.is_pending()) give(job_.finish());
}

std::unique_ptr<Player> Checkpoints::remove_latest(double time,
                                                   std::span<const Player* const> spared) {
  for (auto player = parked_.end(); player != parked_.begin();) {
    --player;
    if ((*player)->has_passed(time) || std::ranges::count(spared, player->get()) > 0) continue;
    std::unique_ptr<Player> found = std::move(*player);
    parked_.erase(player);
    return found;
  }
  return nullptr;
}

}  // namespace impactlab::session
