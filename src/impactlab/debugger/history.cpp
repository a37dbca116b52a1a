#include "impactlab/debugger/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "impactlab/debugger/checks/check.hpp"
#include "impactlab/debugger/reading.hpp"
#include "impactlab/exchange/import/legal.hpp"

namespace impactlab::debugger {
namespace {

constexpr std::size_t most_entries = 5000;
/// A contact that returns within this time is the same touch, s.
constexpr double same_touch = 0.25;

}  // namespace

class Historian::Parts {
 public:
  Parts(const std::filesystem::path& file, Id id)
      : path(file), reader_(open_reader(file)), id_(id) {}

  void catch_up(const replay::Progress& progress) {
    if (reader_.refresh() == capture::Reader::Growth::replaced) return;
    const capture::Life* life = reader_.life(id_);
    if (life == nullptr) return;
    const std::size_t end = life->gone.value_or(reader_.size());
    for (next_ = std::max(next_, life->first); next_ < end;) {
      observe(reader_.state(next_), reader_.step(next_));
      ++next_;
      const auto done = static_cast<double>(next_ - life->first);
      if (progress && !progress(done / static_cast<double>(end - life->first))) return;
    }
  }

  History history() const {
    History all = history_;
    for (const capture::Note& note : reader_.notes()) {
      if (note.body == id_)
        all.entries.push_back({note.time, "Note: " + exchange::bullet_file::printable(note.text)});
    }
    if (const capture::Life* life = reader_.life(id_); life != nullptr && life->gone)
      all.entries.push_back({reader_.step(*life->gone).time, "Removed"});
    std::ranges::stable_sort(all.entries, {}, &History::Entry::time);
    return all;
  }

  const std::filesystem::path path;

 private:
  struct Touch {
    std::size_t partner = 0;
    double last = 0;
  };

  void add(std::string text) {
    if (history_.entries.size() < most_entries) {
      history_.entries.push_back({time_, std::move(text)});
    } else {
      ++history_.unlisted;
    }
  }

  void observe(const capture::State& state, const capture::Step& step) {
    const capture::Body& body = *state.find(id_);
    const double earlier = std::exchange(time_, step.time);
    if (!last_) {
      add(next_ == 0 ? "There from the start" : "Added");
    } else {
      observe_properties(last_->properties, body.properties);
      observe_motion(state, step, body);
    }
    if (!last_ || reader_.revision(next_) == next_) {
      observe_joints(state);
      resting_.clear();
      std::ranges::copy_if(state.resting_contacts, std::back_inserter(resting_),
                           [&](const auto& contact) { return involves(contact); });
    }
    last_ = body;

    std::map<Id, float> impulses;
    for (const auto* contacts : {&state.contacts, &std::as_const(resting_)}) {
      for (const capture::Contact& contact : *contacts) {
        if (involves(contact) && (contact.distance <= 0 || contact.impulse > 0))
          impulses[contact.a == id_ ? contact.b : contact.a] += contact.impulse;
      }
    }
    for (const auto& [other, impulse] : impulses) touch(other, impulse, earlier);
  }

  bool involves(const capture::Contact& contact) const {
    return contact.a == id_ || contact.b == id_;
  }

  void observe_properties(const Properties& was, const Properties& now) {
    const auto flipped = [&](std::uint32_t flags) {
      return ((was.flags ^ now.flags) & flags) != 0;
    };
    const auto differs = [](float a, float b) { return !capture::detail::same_bits(a, b); };
    if (flipped(Properties::asleep)) add(now.has(Properties::asleep) ? "Fell asleep" : "Woke up");
    if (flipped(Properties::dynamic | Properties::kinematic)) {
      add(now.has(Properties::dynamic)     ? "Made dynamic"
          : now.has(Properties::kinematic) ? "Made kinematic"
                                           : "Made static");
    } else if (differs(was.inverse_mass, now.inverse_mass)) {
      add(fmt::format("Mass set to {:.4g} kg", mass_of(now)));
    }
    if (flipped(Properties::trigger))
      add(now.has(Properties::trigger) ? "Contact response turned off"
                                       : "Contact response turned on");
    if (flipped(Properties::disabled))
      add(now.has(Properties::disabled) ? "Simulation disabled" : "Simulation enabled");
    if (was.shape != now.shape) add("Shape changed");
    if (was.group != now.group || was.mask != now.mask)
      add(fmt::format("Filter set to group {}, mask {}", now.group, now.mask));
    if (differs(was.friction, now.friction))
      add(fmt::format("Friction set to {:.3g}", now.friction));
    if (differs(was.restitution, now.restitution))
      add(fmt::format("Restitution set to {:.3g}", now.restitution));
  }

  void observe_motion(const capture::State& state, const capture::Step& step,
                      const capture::Body& body) {
    if (!is_sound(last_->motion)) return;
    if (!is_sound(body.motion)) return add("No longer finite");
    const Kinetics before = kinetics_of(last_->motion);
    const Kinetics now = kinetics_of(body.motion);
    const float travel = glm::distance(before.pose.position, now.pose.position);
    const float last_travel = std::exchange(travel_, travel);
    if (travel == 0) return;
    if (body.properties.has(Properties::dynamic)
            ? is_teleport(before, now, step, figures_.of(state, body.properties.shape)->thickness)
            : is_jump(travel, last_travel))
      add("Teleported by " + length_words(travel));
  }

  void observe_joints(const capture::State& state) {
    std::map<Id, std::string> joints;
    for (const auto& [id, joint] : state.joints) {
      const capture::Constraint& constraint = joint.constraint;
      if ((constraint.a != id_ && constraint.b != id_) ||
          (constraint.flags & capture::Constraint::disabled) != 0)
        continue;
      const std::string& other = joints[id] =
          name_of(reader_, constraint.a == id_ ? constraint.b : constraint.a);
      if (!joints_.contains(id)) add("Joined to " + other);
    }
    for (const auto& [id, other] : joints_) {
      if (!joints.contains(id))
        add((state.joints.contains(id) ? "Broke from " : "Let go of ") + other);
    }
    joints_ = std::move(joints);
  }

  void touch(Id other, float impulse, double earlier) {
    const auto [entry, is_first] = touches_.try_emplace(other, Touch{history_.partners.size()});
    if (is_first) history_.partners.push_back({name_of(reader_, other), time_, 0, 0, time_});
    History::Partner& partner = history_.partners[entry->second.partner];
    if (std::exchange(entry->second.last, time_) < earlier - same_touch || is_first) {
      ++partner.touches;
      add("Touched " + partner.name);
    }
    if (!(impulse > partner.hardest)) return;
    partner.hardest = impulse;
    partner.hardest_at = time_;
  }

  capture::Reader reader_;
  Id id_;
  Figures figures_;
  History history_;
  std::size_t next_ = 0;
  double time_ = 0;
  float travel_ = 0;
  std::optional<capture::Body> last_;
  std::vector<capture::Contact> resting_;
  std::map<Id, std::string> joints_;  ///< With the name of the other body.
  std::map<Id, Touch> touches_;
};

Historian::Historian(const std::filesystem::path& path, capture::Id body)
    : parts_(std::make_unique<Parts>(path, body)) {}

Historian::~Historian() = default;

void Historian::catch_up(const replay::Progress& progress) {
  reading(parts_->path, [&] { parts_->catch_up(progress); });
}

History Historian::history() const {
  return parts_->history();
}

}  // namespace impactlab::debugger
