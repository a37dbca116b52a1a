#pragma once

#include <mutex>

#include "impactlab/robust/joints/joint.hpp"
#include "impactlab/robust/settings.hpp"

class btTypedConstraint;

namespace impactlab::robust::detail {

/// Which of a joint's errors are corrected as in Bullet, by a speed that is a share of the error.
/// That makes it a spring, which the game may want.
enum class Softness : char {
  none,
  tuned,  ///< The rows that have an ERP or CFM of their own.
  whole,
};

/// What the constraints of a world share.
struct RowContext {
  const Settings& settings;
  double erp = 0;
  std::mutex mutex;  ///< They may share bodies, too.
};

/// Asks one of Bullet's constraints for its own rows: sliders, six-degree-of-freedom joints, gears,
/// soft joints, and whatever the game has derived.
class ConstraintRows : public ForeignJoint {
 public:
  ConstraintRows(btTypedConstraint& constraint, const Joint& joint, RowContext& context)
      : constraint_(constraint), joint_(joint), context_(context) {}

  Softness softness = Softness::none;

  void add_rows(ConstraintSystem& system, const Side& a, const Side& b,
                const RowTiming& timing) const override;

 private:
  std::vector<Row> read_rows(const Side& a, const Side& b, const RowTiming& timing) const;

  btTypedConstraint& constraint_;
  const Joint& joint_;
  RowContext& context_;
};

}  // namespace impactlab::robust::detail
