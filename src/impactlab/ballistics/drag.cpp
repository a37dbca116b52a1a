#include "impactlab/ballistics/drag.hpp"

#include <array>
#include <numbers>
#include <span>

namespace impactlab::ballistics {
namespace {

constexpr double kg_per_m2_in_lb_per_in2 = 703.0695796;

struct Entry {
  double mach;
  double cd;
};

// The standard drag functions, credited to the US Army's Ballistic Research Laboratory.
constexpr auto g1_entries = std::to_array<Entry>({
    {0.000, 0.2629}, {0.050, 0.2558}, {0.100, 0.2487}, {0.150, 0.2413}, {0.200, 0.2344},
    {0.250, 0.2278}, {0.300, 0.2214}, {0.350, 0.2155}, {0.400, 0.2104}, {0.450, 0.2061},
    {0.500, 0.2032}, {0.550, 0.2020}, {0.600, 0.2034}, {0.700, 0.2165}, {0.725, 0.2230},
    {0.750, 0.2313}, {0.775, 0.2417}, {0.800, 0.2546}, {0.825, 0.2706}, {0.850, 0.2901},
    {0.875, 0.3136}, {0.900, 0.3415}, {0.925, 0.3734}, {0.950, 0.4084}, {0.975, 0.4448},
    {1.000, 0.4805}, {1.025, 0.5136}, {1.050, 0.5427}, {1.075, 0.5677}, {1.100, 0.5883},
    {1.125, 0.6053}, {1.150, 0.6191}, {1.200, 0.6393}, {1.250, 0.6518}, {1.300, 0.6589},
    {1.350, 0.6621}, {1.400, 0.6625}, {1.450, 0.6607}, {1.500, 0.6573}, {1.550, 0.6528},
    {1.600, 0.6474}, {1.650, 0.6413}, {1.700, 0.6347}, {1.750, 0.6280}, {1.800, 0.6210},
    {1.850, 0.6141}, {1.900, 0.6072}, {1.950, 0.6003}, {2.000, 0.5934}, {2.050, 0.5867},
    {2.100, 0.5804}, {2.150, 0.5743}, {2.200, 0.5685}, {2.250, 0.5630}, {2.300, 0.5577},
    {2.350, 0.5527}, {2.400, 0.5481}, {2.450, 0.5438}, {2.500, 0.5397}, {2.600, 0.5325},
    {2.700, 0.5264}, {2.800, 0.5211}, {2.900, 0.5168}, {3.000, 0.5133}, {3.100, 0.5105},
    {3.200, 0.5084}, {3.300, 0.5067}, {3.400, 0.5054}, {3.500, 0.5040}, {3.600, 0.5030},
    {3.700, 0.5022}, {3.800, 0.5016}, {3.900, 0.5010}, {4.000, 0.5006}, {4.200, 0.4998},
    {4.400, 0.4995}, {4.600, 0.4992}, {4.800, 0.4990}, {5.000, 0.4988},
});

constexpr auto g7_entries = std::to_array<Entry>({
    {0.000, 0.1198}, {0.050, 0.1197}, {0.100, 0.1196}, {0.150, 0.1194}, {0.200, 0.1193},
    {0.250, 0.1194}, {0.300, 0.1194}, {0.350, 0.1194}, {0.400, 0.1193}, {0.450, 0.1193},
    {0.500, 0.1194}, {0.550, 0.1193}, {0.600, 0.1194}, {0.650, 0.1197}, {0.700, 0.1202},
    {0.725, 0.1207}, {0.750, 0.1215}, {0.775, 0.1226}, {0.800, 0.1242}, {0.825, 0.1266},
    {0.850, 0.1306}, {0.875, 0.1368}, {0.900, 0.1464}, {0.925, 0.1660}, {0.950, 0.2054},
    {0.975, 0.2993}, {1.000, 0.3803}, {1.025, 0.4015}, {1.050, 0.4043}, {1.075, 0.4034},
    {1.100, 0.4014}, {1.125, 0.3987}, {1.150, 0.3955}, {1.200, 0.3884}, {1.250, 0.3810},
    {1.300, 0.3732}, {1.350, 0.3657}, {1.400, 0.3580}, {1.500, 0.3440}, {1.550, 0.3376},
    {1.600, 0.3315}, {1.650, 0.3260}, {1.700, 0.3209}, {1.750, 0.3160}, {1.800, 0.3117},
    {1.850, 0.3078}, {1.900, 0.3042}, {1.950, 0.3010}, {2.000, 0.2980}, {2.050, 0.2951},
    {2.100, 0.2922}, {2.150, 0.2892}, {2.200, 0.2864}, {2.250, 0.2835}, {2.300, 0.2807},
    {2.350, 0.2779}, {2.400, 0.2752}, {2.450, 0.2725}, {2.500, 0.2697}, {2.550, 0.2670},
    {2.600, 0.2643}, {2.650, 0.2615}, {2.700, 0.2588}, {2.750, 0.2561}, {2.800, 0.2533},
    {2.850, 0.2506}, {2.900, 0.2479}, {2.950, 0.2451}, {3.000, 0.2424}, {3.100, 0.2368},
    {3.200, 0.2313}, {3.300, 0.2258}, {3.400, 0.2205}, {3.500, 0.2154}, {3.600, 0.2106},
    {3.700, 0.2060}, {3.800, 0.2017}, {3.900, 0.1975}, {4.000, 0.1935}, {4.200, 0.1861},
    {4.400, 0.1793}, {4.600, 0.1730}, {4.800, 0.1672}, {5.000, 0.1618},
});

/// Every entry lies on a multiple of Mach 0.025, so even samples at that spacing describe the same
/// curve, and a look-up needs no search.
constexpr int samples_per_mach = 40;
constexpr int last_sample = 5 * samples_per_mach;
using Samples = std::array<double, last_sample + 1>;

constexpr Samples sample(std::span<const Entry> entries) {
  Samples samples{};
  std::size_t above = 1;
  for (int index = 0; index <= last_sample; ++index) {
    const double mach = static_cast<double>(index) / samples_per_mach;
    while (above + 1 < entries.size() && entries[above].mach < mach) ++above;
    const Entry& low = entries[above - 1];
    const Entry& high = entries[above];
    samples[index] = low.cd + (high.cd - low.cd) * (mach - low.mach) / (high.mach - low.mach);
  }
  return samples;
}

constexpr Samples g1_samples = sample(g1_entries);
constexpr Samples g7_samples = sample(g7_entries);

double look_up(const Samples& samples, double mach) {
  const double place = mach * samples_per_mach;
  if (!(place < last_sample)) return samples.back();
  if (place <= 0) return samples.front();
  const int below = static_cast<int>(place);
  return samples[below] + (samples[below + 1] - samples[below]) * (place - below);
}

}  // namespace

double g1_coefficient(double mach) {
  return look_up(g1_samples, mach);
}

double g7_coefficient(double mach) {
  return look_up(g7_samples, mach);
}

double Drag::rate(double airspeed, double mass, const Air& air) const {
  if (model == DragModel::none) return 0;
  if (model == DragModel::linear) return k;
  const double flow = std::numbers::pi / 8 * air.density * airspeed;
  if (model == DragModel::quadratic) return flow * (cd * diameter * diameter / mass);
  const Samples& samples = model == DragModel::g1 ? g1_samples : g7_samples;
  return flow / (kg_per_m2_in_lb_per_in2 * bc) * look_up(samples, airspeed / air.speed_of_sound);
}

}  // namespace impactlab::ballistics
