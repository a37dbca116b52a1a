// A game may give a body any speed that it likes, so a gain counts only if the solver made it: by
// contacts that did work, or by a joint that snapped shut.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/debugger/checks/check.hpp"
#include "impactlab/debugger/joints.hpp"

namespace impactlab::debugger {
namespace {

constexpr float least_parting_speed = 2;  // m/s
constexpr float least_depth = 0.01F;      // m
/// Of the impulses times the speeds of parting. A restitution of 1.2 gives this much.
constexpr float least_work = 0.08F;
constexpr float least_gap = 0.1F;     // m
constexpr float absurd_speed = 2000;  // m/s
constexpr double quiet_time = 2;      // s, between two findings on one body

float parting_speed(const Watch& a, const Watch& b, const capture::Contact& contact) {
  // Contacts are found before the bodies move.
  const glm::vec3 point = to_glm(contact.point);
  const auto velocity = [&](const Watch& watch) {
    glm::vec3 arm = point - watch.before.pose.position;
    if (watch.is_new || watch.teleported) arm = point - watch.now.pose.position;
    return watch.now.velocity + glm::cross(watch.now.spin, arm);
  };
  return glm::dot(velocity(a) - velocity(b), to_glm(contact.normal));
}

/// The dynamic bodies that are linked to each other through some of a step's contacts and joints.
class Islands {
 public:
  explicit Islands(const Moment& moment) : moment_(moment), parents_(moment.bodies().size()) {
    for (std::size_t i = 0; i < parents_.size(); ++i) parents_[i] = i;
    for (const capture::Contact& contact : moment.state().contacts) {
      if (contact.impulse > 0) join(contact.a, contact.b);
    }
    for (const auto& [id, joint] : moment.state().joints)
      join(joint.constraint.a, joint.constraint.b);
  }

  std::size_t of(const Watch& watch) {
    auto index = static_cast<std::size_t>(&watch - moment_.bodies().data());
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }
  std::size_t of(const Watch& a, const Watch& b) { return of(a.is_dynamic() ? a : b); }

 private:
  void join(Id first, Id second) {
    const Watch* a = moment_.find(first);
    const Watch* b = moment_.find(second);
    if (a != nullptr && b != nullptr && a->is_dynamic() && b->is_dynamic())
      parents_[of(*a)] = of(*b);
  }

  const Moment& moment_;
  std::vector<std::size_t> parents_;
};

/// An island's account of one step, in joules.
struct Account {
  double gain = 0;  ///< Of kinetic and potential energy, since the step before.
  double kinetic = 0;
  double pushing = 0;  ///< The sum of J v over its contacts, with v the speed of parting.
  double spent = 0;    ///< The energy that the same impulses would give the bodies from rest.

  /// What the contacts added: E(v) - E(v - J/m), whatever came before the solver.
  double work() const { return pushing - spent; }
};

std::map<std::size_t, Account> accounts_of(const Moment& moment, Islands& islands) {
  std::map<std::size_t, Account> accounts;
  std::map<const Watch*, std::pair<glm::vec3, glm::vec3>> impulses;
  for (const capture::Contact& contact : moment.state().contacts) {
    const Watch* a = moment.find(contact.a);
    const Watch* b = moment.find(contact.b);
    if (a == nullptr || b == nullptr || !is_sound(contact) || contact.impulse <= 0) continue;
    accounts[islands.of(*a, *b)].pushing += contact.impulse * parting_speed(*a, *b, contact);
    for (const Watch* watch : {a, b}) {
      const glm::vec3 push = to_glm(contact.normal) * (watch == a ? 1.0F : -1.0F) * contact.impulse;
      auto& [linear, angular] =
          impulses.try_emplace(watch, glm::vec3(0), glm::vec3(0)).first->second;
      linear += push;
      const frame::Pose& pose = watch->teleported ? watch->now.pose : watch->before.pose;
      angular += glm::cross(to_glm(contact.point) - pose.position, push);
    }
  }
  for (const auto& [watch, impulse] : impulses) {
    const Properties& properties = watch->properties();
    const glm::vec3 turning = glm::conjugate(watch->now.pose.orientation) *
                              (impulse.second * to_glm(properties.angular_factor));
    accounts[islands.of(*watch)].spent +=
        (properties.inverse_mass * glm::dot(impulse.first, impulse.first) +
         glm::dot(turning, to_glm(properties.inverse_inertia) * turning)) /
        2;
  }
  for (const Watch* watch : moment.stirring()) {
    if (!watch->is_dynamic() || !watch->is_sound) continue;
    const Properties& properties = watch->properties();
    const auto energy = [&](const Kinetics& at) {
      return kinetic_energy(properties, at.pose.orientation, at.velocity, at.spin);
    };
    Account& account = accounts[islands.of(*watch)];
    account.kinetic += energy(watch->now);
    account.gain += energy(watch->now) - (watch->is_new ? 0 : energy(watch->before));
    if (watch->teleported) continue;
    account.gain -=
        mass_of(properties) * glm::dot(to_glm(properties.gravity),
                                       watch->now.pose.position - watch->before.pose.position);
  }
  return accounts;
}

class EnergyCheck final : public Check {
 public:
  void observe(const Moment& moment, Ledger& ledger) override {
    islands_.reset();
    for (const capture::Contact& contact : moment.state().contacts)
      check_contact(moment, contact, ledger);
    if (!moment.stirring().empty()) {
      for (const auto& [id, joint] : moment.state().joints) check_joint(moment, joint, ledger);
    }
    for (const Watch* watch : moment.stirring()) check_speed(moment, *watch, ledger);
  }

 private:
  const Account& account_of(const Moment& moment, const Watch& watch) {
    if (!islands_) accounts_ = accounts_of(moment, islands_.emplace(moment));
    return accounts_[islands_->of(watch)];
  }

  /// Whether the body has had no such finding lately.
  bool is_due(const Moment& moment, const Watch& watch) {
    const auto [entry, is_first] = last_seen_.try_emplace(watch.id, moment.time());
    return moment.time() - std::exchange(entry->second, moment.time()) > quiet_time || is_first;
  }

  static Finding begin(const Moment& moment, const Watch& thrown, Id other, double gain) {
    return {.kind = Fault::exploded,
            .time = moment.time(),
            .branch_at = thrown.is_new || thrown.teleported ? moment.time() : moment.earlier_time(),
            .point = thrown.now.pose.position,
            .ids = {thrown.id, other},
            .message = fmt::format(
                "'{}' was thrown at {} m/s, with {} J from nowhere.", moment.name(thrown.id),
                number_words(glm::length(thrown.now.velocity)), number_words(gain))};
  }

  static const Watch& faster(const Watch* a, const Watch* b) {
    if (b == nullptr || !b->is_dynamic()) return *a;
    return a->is_dynamic() && glm::length(a->now.velocity) >= glm::length(b->now.velocity) ? *a
                                                                                           : *b;
  }

  void check_contact(const Moment& moment, const capture::Contact& contact, Ledger& ledger) {
    if (!(contact.impulse > 0) || !is_sound(contact)) return;
    const Watch* a = moment.find(contact.a);
    const Watch* b = moment.find(contact.b);
    if (a == nullptr || b == nullptr || !a->is_solid() || !b->is_solid()) return;
    const Watch& thrown = faster(a, b);
    const Watch& other = &thrown == a ? *b : *a;
    if (!thrown.is_dynamic()) return;
    if (other.teleported && other.properties().has(Properties::kinematic))
      return check_swat(moment, thrown, other, ledger);

    const float restitution = a->properties().restitution * b->properties().restitution;
    const float parting = parting_speed(*a, *b, contact);
    // A solver undoes an overlap in one step at the soonest, so a shallow one explains no speed.
    const float depth_needed = std::max(least_depth, 0.8F * parting * moment.step().step_length);
    if (parting < least_parting_speed || (contact.distance > -depth_needed && restitution <= 1))
      return;
    const Account& account = account_of(moment, thrown);
    if (account.pushing <= 0 || account.work() < least_work * account.pushing ||
        account.gain < account.work() / 2 || !is_due(moment, thrown))
      return;
    Finding finding = begin(moment, thrown, other.id, account.work());
    if (restitution > 1) {
      finding.cause = fmt::format("Its restitution times that of '{}' is {:.3g}, which is over 1.",
                                  moment.name(other.id), restitution);
      finding.fix = "Keep each restitution within 0 to 1.";
    } else {
      const bool splits = (moment.state().world.flags & capture::World::split_impulse) != 0;
      const bool placed = std::max(a->placed_at, b->placed_at) > moment.time() - 0.1;
      finding.cause =
          fmt::format("It {} {} deep in '{}', and the solver turned that into speed{}.",
                      placed ? "was put" : "was", length_words(-contact.distance),
                      moment.name(other.id), splits ? "" : ", since split impulse is off");
      finding.fix = splits ? "Keep bodies from overlapping, or use impactlab::robust."
                           : "Set m_splitImpulse in the solver info, and put bodies clear of "
                             "each other; or use impactlab::robust.";
    }
    ledger.add(moment, std::move(finding));
  }

  /// Bullet takes a kinematic body's jump for a velocity, and passes it on.
  void check_swat(const Moment& moment, const Watch& thrown, const Watch& jumper, Ledger& ledger) {
    constexpr float least_jump_speed = 30;  // m/s
    const float gained = glm::length(thrown.now.velocity) - glm::length(thrown.before.velocity);
    if (glm::length(jumper.now.velocity) < least_jump_speed || gained < least_jump_speed / 3 ||
        !is_due(moment, thrown))
      return;
    Finding finding = begin(moment, thrown, jumper.id, account_of(moment, thrown).gain);
    finding.cause = fmt::format("The kinematic '{}' jumped {}, which Bullet took for {} m/s.",
                                moment.name(jumper.id), length_words(jumper.travel),
                                number_words(glm::length(jumper.now.velocity)));
    finding.fix =
        "To teleport a kinematic body, also set its world transform and its "
        "interpolation world transform.";
    ledger.add(moment, std::move(finding));
  }

  void check_joint(const Moment& moment, const capture::Joint& source, Ledger& ledger) {
    const capture::Constraint& constraint = source.constraint;
    const Watch* first = moment.find(constraint.a);
    const Watch* second = moment.find(constraint.b);
    if (first == nullptr) std::swap(first, second);
    if (first == nullptr || moment.is_handle(constraint)) return;
    const Watch& thrown = faster(first, second);
    if (!thrown.is_dynamic() || glm::length(thrown.now.velocity) < least_parting_speed) return;
    const auto joint = placed_joint(moment.state(), constraint);
    if (!joint || joint->broken) return;
    const glm::vec3 gap = gap_of(*joint);
    if (glm::length(gap) < least_gap) return;
    const auto velocity = [&](Id id, const frame::Pose& anchor) {
      return id == no_id ? glm::vec3(0) : moment.find(id)->now.velocity_at(anchor.position);
    };
    const float closing =
        glm::dot(velocity(joint->b, joint->frame_b) - velocity(joint->a, joint->frame_a),
                 glm::normalize(gap));
    if (closing < least_parting_speed) return;
    const Account& account = account_of(moment, thrown);
    if (account.gain < account.kinetic / 2 || !is_due(moment, thrown)) return;

    const Watch* other = &thrown == first ? second : first;
    Finding finding = begin(moment, thrown, other != nullptr ? other->id : no_id, account.gain);
    const Watch* jumper = other != nullptr && other->placed_at > thrown.placed_at ? other : &thrown;
    const bool placed = jumper->placed_at > moment.time() - 0.1;
    finding.cause = fmt::format(
        "The joint '{}' was open by {}, and snapped shut. {}", name_of(source),
        length_words(glm::length(gap)),
        placed ? fmt::format("The game had just put '{}' there.", moment.name(jumper->id))
               : mass_ratio_words(moment, thrown));
    if (finding.cause.ends_with(' ')) finding.cause.pop_back();
    finding.fix = placed ? "Move all the bodies of a joint together, with its frames matching."
                         : "Use closer masses, more iterations, or impactlab::robust.";
    ledger.add(moment, std::move(finding));
  }

  void check_speed(const Moment& moment, const Watch& watch, Ledger& ledger) {
    if (!watch.is_dynamic() || watch.is_new || !watch.is_sound ||
        glm::length(watch.now.velocity) < absurd_speed + glm::length(watch.before.velocity) ||
        !is_due(moment, watch))
      return;
    Finding finding = begin(moment, watch, no_id, account_of(moment, watch).gain);
    finding.cause =
        "No contact or joint accounts for it, so a force or an impulse of the game's "
        "was far too large.";
    finding.fix = "Look for a division by a tiny distance or time.";
    ledger.add(moment, std::move(finding));
  }

  std::optional<Islands> islands_;  ///< Made only in a step that needs them.
  std::map<std::size_t, Account> accounts_;
  std::map<Id, double> last_seen_;
};

}  // namespace

std::unique_ptr<Check> make_energy_check() {
  return std::make_unique<EnergyCheck>();
}

}  // namespace impactlab::debugger
