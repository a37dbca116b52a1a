// Modal synthesis: a struck body is a sum of damped sines, and what crumbles or burns is noise.

#include "impactlab/audio/sound.hpp"

#include <array>
#include <span>

#include "impactlab/geometry/random.hpp"

namespace impactlab::audio {
namespace {

/// A partial is cut off at this level, 66 dB under a clip's peak.
constexpr float inaudible = 5e-4F;
constexpr float highest_partial = 18'000;  // Hz
constexpr float longest_ring = 0.35F;      // s, to 1/e

/// Adds up the parts of one sound. Times are in seconds from its start.
class Synthesizer {
 public:
  explicit Synthesizer(std::uint64_t seed) : random_(seed), noise_(random_.next()) {}

  float between(float low, float high) { return static_cast<float>(random_.uniform(low, high)); }

  /// y[n] = 2 r cos(w) y[n-1] - r² y[n-2] is a sine of w that falls by r in each sample.
  void add_mode(float start, float level, float frequency, float decay) {
    if (frequency > highest_partial) return;
    const double angle = two_pi * frequency * sample_time;
    const double fall = decay_factor(decay);
    const double feedback = 2 * fall * std::cos(angle);
    double last = 0;
    double next = level * fall * std::sin(angle);
    for (float& sample : stretch(start, level, decay)) {
      sample += static_cast<float>(last);
      const double following = feedback * next - fall * fall * last;
      last = next;
      next = following;
    }
  }

  /// A burst whose top frequency sinks from `bright` to `dull` as it dies away.
  void add_noise(float start, float level, float bright, float dull, float decay) {
    constexpr std::size_t retuning = 64;  // samples
    const float fall = decay_factor(decay);
    Filter filter;
    float envelope = 1;
    float gain = 0;
    std::size_t count = 0;
    for (float& sample : stretch(start, level, decay)) {
      if (count % retuning == 0) {
        const float top = std::min(std::lerp(dull, bright, envelope), highest_partial);
        filter.tune(top);
        gain = level * std::sqrt(0.25F * sample_rate / top);  // for what the filter takes away
      }
      ++count;
      sample += gain * envelope * filter.low_pass(noise_());
      envelope *= fall;
    }
  }

  /// The first `count` modes of a body, struck by a blow that reaches up to the frequency `top`.
  void add_ringing(float start, float level, const Resonator& body, float top, std::size_t count) {
    // Roughly those of a free plate.
    static constexpr std::array ratios{1.0F, 1.47F, 2.09F, 2.76F, 3.6F,
                                       4.5F, 5.4F,  7.1F,  8.9F,  13.3F};
    const Substance& substance = substance_of(body.material);
    const float pitch = body.pitch();
    // A body keeps its tuning from one knock to the next. Where it is struck decides the mix.
    geometry::Random tuning(static_cast<std::uint64_t>(pitch * 16));
    for (const float ratio : std::span(ratios).first(count)) {
      const float frequency = pitch * ratio * static_cast<float>(tuning.uniform(0.94, 1.06));
      const float reach = frequency / top;
      const float damping =
          two_pi / 2 * frequency * substance.loss + (body.mass > 0 ? 0.0F : 14.0F);
      add_mode(start,
               level * substance.ring * between(0.5F, 1) / std::sqrt(ratio) / (1 + reach * reach),
               frequency, 1 / (damping + 1 / longest_ring));
    }
  }

  /// The pressure of a blast wave, after Friedlander: p (1 - t / T) exp(-t / T).
  void add_shock(float level, float duration) {
    float phase = 0;
    for (float& sample : stretch(0, level, 1.5F * duration)) {
      sample += level * (1 - phase) * std::exp(-phase);
      phase += sample_time / duration;
    }
  }

  Clip finish() {
    float peak = inaudible;
    for (const float sample : clip_) peak = std::max(peak, std::abs(sample));
    for (float& sample : clip_) sample /= peak;
    return std::move(clip_);
  }

 private:
  /// The samples in which something that dies away is audible.
  std::span<float> stretch(float start, float level, float decay) {
    if (!(level > inaudible)) return {};
    const std::size_t first = samples_in(start);
    const std::size_t count = samples_in(decay * std::log(level / inaudible));
    clip_.resize(std::max(clip_.size(), first + count));
    return std::span(clip_).subspan(first, count);
  }

  geometry::Random random_;
  Noise noise_;
  Clip clip_;
};

void add_knock(Synthesizer& out, const Sound& sound) {
  const Substance& a = substance_of(sound.a.material);
  const Substance& b = substance_of(sound.b.material);
  const bool a_is_lighter = sound.b.mass == 0 || (sound.a.mass > 0 && sound.a.mass < sound.b.mass);
  const Resonator& lighter = a_is_lighter ? sound.a : sound.b;
  const Resonator& heavier = a_is_lighter ? sound.b : sound.a;
  const float mass = std::clamp(lighter.mass, 1e-3F, 1e5F);
  // Hertz: a contact is shorter between harder, lighter and faster bodies.
  const float top =
      std::clamp(std::pow(sound.speed / mass, 0.2F) / std::hypot(1 / a.hardness, 1 / b.hardness),
                 120.0F, highest_partial);
  out.add_ringing(0, 1, lighter, top, 10);
  out.add_ringing(0, heavier.mass > 0 ? 0.7F : 0.35F, heavier, top, 7);
  // The thud of a mass that stops, and the grains that are crushed between the two.
  const float thud = std::clamp(190 / std::cbrt(mass), 38.0F, 1100.0F) * out.between(0.93F, 1.07F);
  out.add_mode(0, std::min(0.55F * std::pow(mass, 0.25F), 1.6F), thud, 1.7F / thud);
  out.add_noise(0, (a.grit + b.grit) / 3, top, top / 4,
                0.004F * std::pow(std::max(mass, 0.1F), 0.3F));
}

void add_crack(Synthesizer& out, const Sound& sound) {
  const Resonator& body = sound.a;
  const Substance& substance = substance_of(body.material);
  const float size = std::clamp(body.length, 0.1F, 4.0F);
  const float top = 1.6F * substance.hardness;
  const float spread = 0.05F + 0.06F * std::sqrt(size);  // s
  out.add_noise(0, 1, top, top / 3, 0.014F);
  out.add_noise(0, 0.4F * substance.grit, top / 4, top / 24, spread);
  out.add_mode(0, 0.9F * std::sqrt(substance.grit), 110 / std::sqrt(size), 0.035F);
  out.add_ringing(0, 0.5F, body, top, 6);
  // Each crack that runs through it sets a shard ringing, thick and fast at first.
  const int shards = 14 + static_cast<int>(10 * std::sqrt(size));
  for (int i = 0; i < shards; ++i) {
    const float start = -spread * std::log(out.between(0.02F, 1));
    const float level = 0.7F * out.between(0.2F, 1) * std::exp(-start / (2.5F * spread));
    const float length = size * out.between(0.04F, 0.3F);
    out.add_ringing(start, level, {body.material, length, std::min(body.thickness, length / 4), 0},
                    top, 3);
    out.add_noise(start, level * substance.grit, top, top / 3, 0.0025F);
  }
}

void add_blast(Synthesizer& out, const Sound& sound) {
  // Hopkinson: times grow with the cube root of the energy.
  const float scale = std::clamp(std::cbrt(sound.energy / 2e5F), 0.3F, 2.0F);
  out.add_shock(1, 0.005F * scale);
  out.add_noise(0, 0.8F, 9000, 900, 0.03F * scale);
  out.add_noise(0, 0.7F, 1100 / scale, 130 / scale, 0.17F * scale);
  out.add_mode(0, 0.9F, 48 / std::sqrt(scale), 0.13F * scale);
  // It rolls back from the surroundings.
  for (int i = 0; i < 3; ++i) {
    out.add_noise(out.between(0.08F, 0.5F), 0.09F, 260 / scale, 60 / scale,
                  0.5F * std::sqrt(scale));
  }
}

}  // namespace

Clip synthesize(const Sound& sound) {
  Synthesizer out(sound.seed);
  if (sound.kind == Sound::Kind::knock) add_knock(out, sound);
  if (sound.kind == Sound::Kind::crack) add_crack(out, sound);
  if (sound.kind == Sound::Kind::blast) add_blast(out, sound);
  return out.finish();
}

}  // namespace impactlab::audio
