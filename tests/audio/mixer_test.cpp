#include "impactlab/audio/mixer.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "audio/waveform.hpp"
#include "sim/trial.hpp"

namespace impactlab::audio {
namespace {

using frame::Material;
using test::Waveform;

struct Playing {
  double seconds = 1;  ///< Of simulated time.
  double speed = 1;
  Listener listener{{0, 0, 3}};
};

/// `hear_until` shows the mixer the frames up to a time.
template <class Feed>
Waveform play(const Playing& playing, Feed hear_until) {
  constexpr std::size_t chunk = 800;
  const double stride = playing.speed * chunk / sample_rate;
  Mixer mixer;
  Waveform wave;
  for (int i = 0; i * stride < playing.seconds; ++i) {
    hear_until(mixer, (i + 1) * stride);
    wave.samples.resize(wave.samples.size() + chunk);
    mixer.play({i * stride, (i + 1) * stride, playing.speed}, playing.listener,
               std::span(wave.samples).last(chunk));
  }
  return wave;
}

Waveform sound_of(const std::string& scene, const Playing& playing = {}, int step_hz = 60) {
  sim::Trial trial(scene, "robust", {sim::at_rate(step_hz)});
  return play(playing, [&](Mixer& mixer, double time) {
    while (trial.time() < time) {
      trial.step();
      mixer.hear(trial.frame());
    }
  });
}

/// A solid bar that is knocked at 0.1 s, at the origin.
Waveform knocked_bar(Material material, glm::vec3 size, float energy, const Playing& playing = {}) {
  auto info = std::make_shared<frame::BodyInfo>();
  info->model = std::make_shared<frame::Model>(frame::Model{.high = size});
  info->look.material = material;
  info->mass = substance_of(material).density * size.x * size.y * size.z;
  frame::Frame frame{.bodies = {{.id = 0, .info = info}, {.id = 1, .info = info}}};
  frame.impacts = {{.time = 0.1, .a = 0, .b = 1, .closing_speed = 2, .impulse = energy}};
  return play(playing, [&](Mixer& mixer, double) {
    mixer.hear(frame);
    frame.impacts.clear();
  });
}

constexpr glm::vec3 bar{0.5F, 0.02F, 0.05F};
const std::string ground =
    "body.floor = { type = \"static\", size = [60, 1, 60], position = [0, -0.5, 0], material = "
    "\"concrete\" }\n";

TEST(Sound, ABarRingsAtItsBendingFrequency) {
  // Euler and Bernoulli, for a free bar of steel.
  const double beam = 22.373 / (2 * std::numbers::pi * 0.5 * 0.5) * 0.04 / std::sqrt(12.0) *
                      std::sqrt(200e9 / 7800);
  const Waveform wave = knocked_bar(Material::metal, {0.5F, 0.04F, 0.05F}, 5);
  EXPECT_NEAR(wave.part(0.2, 1).strongest(100, 1.2 * beam), beam, 0.12 * beam);
}

TEST(Sound, SubstancesDifferInBrightnessAndInHowLongTheyRing) {
  const auto lasting = [](const Waveform& wave) {
    return wave.part(0.4, 0.5).level() / wave.part(0.1, 0.15).level();
  };
  const Waveform metal = knocked_bar(Material::metal, bar, 5);
  const Waveform wood = knocked_bar(Material::wood, bar, 5);
  EXPECT_GT(lasting(metal), 10 * lasting(wood));
  EXPECT_GT(knocked_bar(Material::glass, bar, 5).centroid(), 2 * wood.centroid());
  EXPECT_GT(wood.centroid(), 1.5 * knocked_bar(Material::rubber, bar, 5).centroid());
}

TEST(Sound, LargerIsDeeperAndHarderIsLouder) {
  const Waveform usual = knocked_bar(Material::wood, bar, 1);
  EXPECT_LT(knocked_bar(Material::wood, 4.0F * bar, 1).centroid(), 0.6 * usual.centroid());
  EXPECT_NEAR(20 * std::log10(knocked_bar(Material::wood, bar, 10).level() / usual.level()), 7,
              0.1);
}

TEST(Sound, ComesLaterFainterAndDullerFromAfarAndFromItsOwnSide) {
  const auto from = [](glm::vec3 place) {
    return knocked_bar(Material::glass, bar / 4.0F, 5, {.listener = {place}});
  };
  const Waveform near = from({0, 0, 3.43F});
  const Waveform far = from({0, 0, 171.5F});
  EXPECT_NEAR(near.onset(), 0.11, 0.002);
  EXPECT_NEAR(far.onset(), 0.6, 0.002);
  EXPECT_LT(far.peak(), near.peak() / 20);
  EXPECT_LT(far.centroid(), near.centroid());
  EXPECT_NEAR(near.levels().x / near.levels().y, 1, 0.25);
  const glm::dvec2 on_the_left = from({3, 0, 3}).levels();
  EXPECT_GT(on_the_left.x, 3 * on_the_left.y);
}

TEST(Sound, SlowMotionDelaysAndDeepensIt) {
  const Waveform usual = knocked_bar(Material::metal, bar, 5);
  const Waveform slow = knocked_bar(Material::metal, bar, 5, {.seconds = 0.3, .speed = 0.2});
  EXPECT_NEAR(slow.onset(), 5 * (0.1 + 3.0 / 343), 0.002);
  EXPECT_NEAR(slow.strongest(100, 5000) / usual.strongest(100, 5000), 0.5, 0.03);
}

TEST(Sound, ADroppedCrateIsHeardAsItLandsAtAnyStepRateAndThenNoMore) {
  const std::string scene = ground +
                            "body.crate = { size = [0.4, 0.4, 0.4], mass = 5, position = [0, 1.2, "
                            "0], material = \"wood\" }\n";
  const Waveform wave = sound_of(scene, {.seconds = 2});
  EXPECT_EQ(wave.part(0, 0.45).peak(), 0);
  EXPECT_NEAR(wave.onset(), std::sqrt(2 / 9.81) + 3.0 / 343, 0.004);
  EXPECT_GT(wave.peak(), 0.1);
  EXPECT_LT(wave.part(1.6, 2).peak(), 1e-4);
  EXPECT_TRUE(wave.samples == sound_of(scene, {.seconds = 2}).samples);
  const Waveform finer = sound_of(scene, {.seconds = 2}, 480);
  EXPECT_NEAR(finer.onset(), wave.onset(), 0.003);
  EXPECT_NEAR(finer.peak() / wave.peak(), 1, 0.1);
}

TEST(Sound, SlidingLastsUntilTheBodyStopsAndRollingIsSofter) {
  // With a friction of 0.25, it stops after 3 / (0.25 g) = 1.22 s.
  const std::string motion =
      "mass = 5, position = [-2, 0.2, 0], velocity = [3, 0, 0], friction = 0.5";
  const Waveform sliding =
      sound_of(ground + fmt::format("body.crate = {{ size = [0.4, 0.4, 0.4], {} }}\n", motion),
               {.seconds = 2.2});
  for (int tenth = 1; tenth < 11; ++tenth)
    EXPECT_GT(sliding.part(tenth * 0.1, tenth * 0.1 + 0.05).level(), 0.005) << tenth;
  EXPECT_LT(sliding.part(1.9, 2.2).peak(), 1e-4);
  const Waveform rolling =
      sound_of(ground + fmt::format("body.ball = {{ shape = \"sphere\", radius = 0.2, "
                                    "angular_velocity = [0, 0, -15], {} }}\n",
                                    motion));
  EXPECT_GT(rolling.part(0.2, 0.8).level(), 0.001);
  EXPECT_LT(rolling.part(0.2, 0.8).level(), sliding.part(0.2, 0.8).level() / 2);
  EXPECT_LT(rolling.part(0.2, 0.8).centroid(), sliding.part(0.2, 0.8).centroid() / 2);
}

TEST(Sound, GlassBreaksBrighterThanWoodAndABlastIsDeepAndLong) {
  const auto heard = [](const std::string& keys, const char* verb) {
    return sound_of(
        sim::weightless + fmt::format("body.thing = {{ size = [1, 1, 0.04], {} }}\n"
                                      "action.go = {{ at = 0.1, do = \"{}\", body = \"thing\" }}\n",
                                      keys, verb),
        {.seconds = 1.5});
  };
  const Waveform glass = heard("material = \"glass\", breakable = { pieces = 4 }", "shatter");
  const Waveform wood = heard("material = \"wood\", breakable = { pieces = 4 }", "shatter");
  const Waveform blast = heard("explosive = { radius = 4 }", "detonate");
  for (const Waveform* wave : {&glass, &wood, &blast}) {
    EXPECT_NEAR(wave->onset(), 0.11, 0.02);
    EXPECT_GT(wave->peak(), 0.3);
  }
  EXPECT_GT(glass.centroid(), 2 * wood.centroid());
  EXPECT_LT(blast.centroid(), wood.centroid());
  EXPECT_GT(blast.part(1, 1.5).level(), 10 * wood.part(1, 1.5).level());
}

TEST(Sound, AChipOffABondedBodyIsSofterThanItsBreakingInTwo) {
  const auto energy = [](float mass_left) {
    frame::BodyInfo info{.name = "slab", .look = {Material::concrete}, .mass = 100};
    info.model = std::make_shared<frame::Model>(frame::Model{.high = {2, 1, 0.1F}});
    const auto frame_of = [&] {
      return frame::Frame{.bodies = {{.id = 0, .info = std::make_shared<frame::BodyInfo>(info)}}};
    };
    Sources sources;
    sources.sounds(frame_of(), {}, {});
    info.mass = mass_left;
    const std::vector<frame::Event> events{{.type = frame::EventType::fracture, .a = "slab"}};
    return sources.sounds(frame_of(), {}, events).at(0).energy;
  };
  EXPECT_LT(energy(99), energy(50) / 5);
}

TEST(RumbleFilter, HasTheGainOfAButterworthFilter) {
  for (const float frequency : {10.0F, 30.0F, 200.0F}) {
    RumbleFilter filter;
    Waveform wave;
    wave.samples.resize(sample_rate);
    for (int i = 0; i < sample_rate; ++i)
      wave.samples[i] =
          filter(Sample(std::sin(two_pi * frequency * sample_time * static_cast<float>(i))));
    EXPECT_NEAR(wave.part(0.5, 1).peak(),
                1 / std::hypot(1, std::pow(RumbleFilter::cutoff / frequency, 2)), 0.01);
  }
}

TEST(Limiter, TurnsALoudToneDownWithoutBendingItAndLeavesASoftOne) {
  for (const float level : {0.5F, 40.0F}) {
    Limiter limiter;
    Waveform wave;
    const auto tone = [](int i) {
      return static_cast<float>(std::sin(2 * std::numbers::pi * i / 48));
    };
    wave.samples.reserve(9600);
    for (int i = 0; i < 9600; ++i) wave.samples.push_back(limiter(Sample(level * tone(i))));
    const float expected = std::min(level, Limiter::ceiling);
    for (int i = 500; i < 9600; ++i)
      ASSERT_NEAR(wave.samples[i].x, expected * tone(i + 1 - static_cast<int>(Limiter::look_ahead)),
                  1e-3)
          << i;
  }
}

TEST(Sound, AnAvalancheOfAnyNumbersStaysFiniteAndIsNotCutOff) {
  frame::Frame frame;
  const Waveform wave = play({.seconds = 0.5}, [&](Mixer& mixer, double time) {
    frame.impacts.assign(2000, {.time = time - 0.01,
                                .material_a = Material::metal,
                                .closing_speed = 300,
                                .impulse = 1e5F});
    frame.impacts[0].impulse = HUGE_VALF;
    frame.impacts[1].point.x = std::nanf("");
    mixer.hear(frame);
  });
  EXPECT_GT(wave.level(), 0.05);
  const auto at_ceiling = std::ranges::count_if(
      wave.samples, [](const Sample& sample) { return !(std::abs(sample.x) < Limiter::ceiling); });
  EXPECT_LT(at_ceiling, std::ssize(wave.samples) / 200);
}

}  // namespace
}  // namespace impactlab::audio
