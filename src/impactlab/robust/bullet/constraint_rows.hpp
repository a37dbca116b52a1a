#pragma once

#include <mutex>

#include "impactlab/robust/joints/joint.hpp"
#include "impactlab/robust/settings.hpp"

class btTypedConstraint;

namespace impactlab::robust::detail {

/// Asks one of Bullet's constraints for its own rows: sliders, six-degree-of-freedom joints, gears,
/// and whatever the game has derived.
class ConstraintRows : public ForeignJoint {
 public:
  /// `mutex` is shared by all constraints of a world, which may share bodies.
  ConstraintRows(btTypedConstraint& constraint, const Joint& joint, const Settings& settings,
                 std::mutex& mutex)
      : constraint_(constraint), joint_(joint), settings_(settings), mutex_(mutex) {}

  void add_rows(ConstraintSystem& system, const Side& a, const Side& b,
                const RowTiming& timing) const override;

 private:
  std::vector<Row> read_rows(const Side& a, const Side& b, const RowTiming& timing) const;

  btTypedConstraint& constraint_;
  const Joint& joint_;
  const Settings& settings_;
  std::mutex& mutex_;
};

}  // namespace impactlab::robust::detail
