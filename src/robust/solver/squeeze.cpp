#include "impactlab/robust/solver/squeeze.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr double usual_heavy_ratio = 12;
/// Where exact and iterated contacts meet they keep each other trembling, so a small island is
/// solved exactly as a whole. In a larger one, or among very many, only this ratio is worth it.
constexpr double crowded_heavy_ratio = 200;
constexpr int small_island = 6;
constexpr std::size_t few_pushes = 32;
/// A body with no more than this ratio is no start for a search; a heavier one behind it may be.
constexpr double least_ratio = 3;
constexpr std::size_t longest_heavy_search = 32;
constexpr std::size_t longest_kinematic_search = 256;
/// Beyond this many, the bodies with the lower ratios are left to iteration.
constexpr int most_under_heavy_bodies = 96;

struct Push {
  int from;
  int to;
  Vec3 direction;
  double ratio;  ///< Infinite from a kinematic body.
  bool is_deep;  ///< Far inside a kinematic body, so pinched wherever the wall now is.
};

class Search {
 public:
  Search(const State& state, std::span<const Contact> contacts)
      : objects_(state.objects),
        first_(objects_.size(), -1),
        marks_(objects_.size(), Squeeze::none) {
    for (const Contact& contact : contacts) {
      if (contact.both_move && !contact.pair->touching) continue;
      const Vec3 normal = objects_[contact.a].pose.basis * contact.manifold->normal;
      link(contact.a, contact.b, normal);
      link(contact.b, contact.a, -normal);
    }
  }

  /// Follows contacts along the push, and marks each chain that ends on something unyielding.
  void follow(const Push& push, double heavy_ratio) {
    const bool by_kinematic = push.ratio == infinity;
    if (!by_kinematic && marked_ >= most_under_heavy_bodies) return;
    const Squeeze kind = by_kinematic ? Squeeze::by_kinematic_body : Squeeze::by_heavy_body;
    const double light = by_kinematic ? infinity : objects_[push.from].mass / heavy_ratio;
    const std::size_t limit = by_kinematic ? longest_kinematic_search : longest_heavy_search;
    visits_.assign(1, {push.to, -1, objects_[push.to].mass});
    if (push.is_deep) mark_chain(0, kind);
    for (int i = 0; i < std::ssize(visits_); ++i) {
      const Visit visit = visits_[i];
      for (int next = first_[visit.slot]; next >= 0; next = links_[next].next) {
        const Link& link = links_[next];
        if (link.to == push.from || dot(link.outward, push.direction) < opposition) continue;
        const Object& other = objects_[link.to];
        const bool holds = !other.is_moving_body() || marks_[link.to] == kind ||
                           (!by_kinematic && other.mass > heavy_ratio * visit.lightest);
        if (holds && visit.lightest <= light) mark_chain(i, kind);
        if (other.is_moving_body() && visits_.size() < limit &&
            std::ranges::find(visits_, link.to, &Visit::slot) == visits_.end()) {
          visits_.push_back({link.to, i, std::min(visit.lightest, other.mass)});
        }
      }
    }
  }

  std::vector<Squeeze> take_marks() { return std::move(marks_); }

 private:
  struct Link {
    int to;
    int next;
    Vec3 outward;
  };

  struct Visit {
    int slot;
    int parent;
    double lightest;
  };

  void link(int from, int to, const Vec3& outward) {
    links_.push_back({to, first_[from], outward});
    first_[from] = static_cast<int>(links_.size()) - 1;
  }

  void mark_chain(int visit, Squeeze kind) {
    for (; visit >= 0; visit = visits_[visit].parent) {
      Squeeze& mark = marks_[visits_[visit].slot];
      if (mark == Squeeze::none) ++marked_;
      mark = std::max(mark, kind);
    }
  }

  const std::vector<Object>& objects_;
  std::vector<int> first_;
  std::vector<Link> links_;
  std::vector<Visit> visits_;
  std::vector<Squeeze> marks_;
  int marked_ = 0;
};

bool overlaps(const Manifold& manifold, float depth) {
  return std::ranges::any_of(manifold.points(),
                             [=](const ContactPoint& point) { return point.separation < -depth; });
}

}  // namespace

std::vector<Squeeze> find_squeezed(const State& state, std::span<const Contact> contacts,
                                   const Islands& islands) {
  std::vector<Push> pushes;
  for (const Contact& contact : contacts) {
    const auto consider = [&](int from, int to, double sign) {
      const Object& pusher = state.objects[from];
      const Object& pushed = state.objects[to];
      double ratio = 0;
      if (pusher.kind == Kind::kinematic) {
        if (state.fixes.kinematic_contact && (pusher.awake || overlaps(*contact.manifold, 1e-3F))) {
          ratio = infinity;
        }
      } else if (pusher.is_moving_body() && pusher.mass > least_ratio * pushed.mass) {
        if (state.fixes.heavy_on_light) ratio = pusher.mass / pushed.mass;
      }
      if (ratio == 0 || !pushed.is_moving_body() || !contact.pair->touching) return;
      const Vec3 normal = state.objects[contact.a].pose.basis * contact.manifold->normal;
      pushes.push_back({from, to, normal * sign, ratio,
                        ratio == infinity && overlaps(*contact.manifold, 3e-3F)});
    };
    consider(contact.a, contact.b, 1);
    consider(contact.b, contact.a, -1);
  }
  if (pushes.empty()) return std::vector<Squeeze>(state.objects.size(), Squeeze::none);
  std::ranges::stable_sort(pushes, {}, [](const Push& push) { return -push.ratio; });
  Search search(state, contacts);
  const int count = static_cast<int>(state.objects.size());
  const auto is_small = [&](int slot) { return islands.size_around(slot) <= small_island; };
  for (const Push& push : pushes) {
    const bool is_calm = pushes.size() <= few_pushes && is_small(push.to);
    if (is_calm || push.ratio > usual_heavy_ratio)
      search.follow(push, is_calm ? usual_heavy_ratio : crowded_heavy_ratio);
  }
  std::vector<Squeeze> marks = search.take_marks();
  std::vector<Squeeze> island_marks(count, Squeeze::none);
  for (int slot = 0; slot < count; ++slot) {
    if (marks[slot] != Squeeze::none && is_small(slot))
      island_marks[islands.of[slot]] = Squeeze::by_heavy_body;
  }
  for (int slot = 0; slot < count; ++slot)
    marks[slot] = std::max(marks[slot], island_marks[islands.of[slot]]);
  return marks;
}

}  // namespace impactlab::robust::detail
