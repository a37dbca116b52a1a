#pragma once

#include <BulletDynamics/ConstraintSolver/btFixedConstraint.h>

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "impactlab/robust/world.hpp"

namespace impactlab::robust {

/// Makes bodies stick where they touch, and let go under load.
///
/// Fault of the usual method: the pair bounces or overlaps before it links, the link's strength
/// depends on the step rate, and a broken pair falls through itself. Here the impact is inelastic,
/// only tension, shear and torque break a link, and the pair sticks again once it has parted.
///
/// It has its say after the world's material rule, and needs `Fixes::force_breaking` for links to
/// break.
class StickyLinks {
 public:
  /// How strongly two bodies stick, or nothing if they do not. The order of the two must not
  /// matter, and it may be called from several threads at once.
  using Rule =
      std::function<std::optional<Strength>(const btCollisionObject&, const btCollisionObject&)>;

  struct Link {
    /// The X of its frames is the contact normal, from body B into body A.
    std::unique_ptr<btFixedConstraint> joint;
    double age = 0;  ///< Seconds.
  };

  struct Change {
    const btRigidBody* a;
    const btRigidBody* b;
    btVector3 point;
    bool stuck;  ///< Otherwise the link broke.
  };

  StickyLinks(World& world, Rule rule);
  ~StickyLinks();
  StickyLinks(const StickyLinks&) = delete;
  StickyLinks& operator=(const StickyLinks&) = delete;

  /// Call it after each step. It returns the links that broke and those that it made.
  std::vector<Change> update(double step_length);

  /// Asks the rule again for every link, after its answers have changed.
  void refresh();

  /// Takes out the unbroken links of a body that is about to split or change its frame.
  std::vector<Link> take(const btCollisionObject& body);
  /// Links two bodies at a frame in the world, as `Link` has it, if the rule wants that.
  void link(btRigidBody& a, btRigidBody& b, const btTransform& frame, double age);

  /// Call it before a body leaves the world.
  void release(const btCollisionObject& body);

  const std::vector<Link>& links() const { return links_; }

 private:
  using Pair = std::pair<const btCollisionObject*, const btCollisionObject*>;

  static Pair pair_of(const btCollisionObject& a, const btCollisionObject& b);
  bool may_stick(const btCollisionObject& a, const btCollisionObject& b) const;
  void drop_broken(std::vector<Change>& changes);
  void link_touching(std::vector<Change>& changes);
  bool arm(const Link& link);
  void unlink(const Link& link);

  World& world_;
  Rule rule_;
  std::vector<Link> links_;
  std::set<Pair> linked_;
  std::set<Pair> parting_;  ///< Their link broke, and they have not yet moved apart.
};

}  // namespace impactlab::robust
