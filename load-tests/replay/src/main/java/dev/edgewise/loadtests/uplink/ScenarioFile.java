package dev.edgewise.loadtests.uplink;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.learning.uplink.Channel;
import dev.edgewise.learning.uplink.Distribution;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Scenario;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.DataFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A scenario as people write it, in JSON. docs/algorithms/uplink.md gives the fields and their
 * defaults.
 */
record ScenarioFile(
    @Nullable Integer slots,
    @Nullable Integer permits,
    @Nullable CostFields costs,
    @Nullable List<PicoFields> picos) {
  private static final int MAX_BYTES = 1 << 20;

  record CostFields(@Nullable Double backhaul, @Nullable Double power, @Nullable Double drop) {
    Pico.Costs build() {
      Pico.Costs usual = Pico.Costs.DEFAULT;
      return new Pico.Costs(
          requireNonNullElse(backhaul, usual.backhaul()),
          requireNonNullElse(power, usual.power()),
          requireNonNullElse(drop, usual.drop()));
    }
  }

  record PicoFields(
      @Nullable Integer count,
      @Nullable Integer queueLimit,
      @Nullable Integer backhaulLimit,
      @Nullable List<Double> drain,
      @Nullable List<UserFields> users) {
    List<Scenario.Station> build(Pico.Costs costs) {
      int copies = requireNonNullElse(count, 1);
      if (copies < 1 || copies > Scenario.MAX_STATIONS) {
        throw new IllegalArgumentException(
            "count must be from 1 to %d, not %d".formatted(Scenario.MAX_STATIONS, copies));
      }
      Pico pico =
          new Pico(
              each("users", users, user -> requireNonNullElse(user.weight(), 1.0)),
              requireNonNullElse(queueLimit, Pico.DEFAULT_LIMIT),
              requireNonNullElse(backhaulLimit, Pico.DEFAULT_LIMIT),
              costs);
      return Collections.nCopies(
          copies,
          new Scenario.Station(
              pico,
              each("users", users, UserFields::build),
              drain == null ? Scenario.DEFAULT_DRAIN : new Distribution(drain)));
    }
  }

  record UserFields(
      @Nullable Double weight,
      @Nullable Double rate,
      @Nullable List<Double> arrivals,
      @Nullable List<StateFields> channel) {
    Scenario.User build() {
      if (rate != null && arrivals != null) {
        throw new IllegalArgumentException("give rate or arrivals, not both");
      }
      return new Scenario.User(
          arrivals == null
              ? Distribution.pairs(required("rate or arrivals", rate))
              : new Distribution(arrivals),
          channel == null
              ? Channel.DEFAULT
              : new Channel.Independent(
                  each("channel", channel, StateFields::rates),
                  new Distribution(each("channel", channel, StateFields::chance))));
    }
  }

  record StateFields(
      @Nullable Double probability, @Nullable Integer local, @Nullable Integer joint) {
    Channel.Rates rates() {
      return new Channel.Rates(required("local", local), required("joint", joint));
    }

    double chance() {
      return required("probability", probability);
    }
  }

  static UplinkWorkload read(Path file) {
    try (InputStream bytes = DataFiles.open(file)) {
      byte[] text = bytes.readNBytes(MAX_BYTES + 1);
      if (text.length > MAX_BYTES) {
        throw new IllegalArgumentException("a scenario is at most 1 MiB");
      }
      return TypedInput.JSON.read(text, ScenarioFile.class).build();
    } catch (IOException failure) {
      throw new BadInputException(file + ": " + BadInputException.describe(failure), failure);
    } catch (IllegalArgumentException mistake) {
      throw new BadInputException(file + ": " + mistake.getMessage(), mistake);
    }
  }

  private UplinkWorkload build() {
    Pico.Costs prices = costs == null ? Pico.Costs.DEFAULT : costs.build();
    List<Scenario.Station> stations =
        each("picos", picos, pico -> pico.build(prices)).stream()
            .flatMap(List::stream)
            .limit(Scenario.MAX_STATIONS + 1)
            .toList();
    return new UplinkWorkload(
        new Scenario(stations, requireNonNullElse(permits, stations.size())),
        requireNonNullElse(slots, UplinkWorkload.SCENARIO_SLOTS),
        0);
  }

  /** Builds each element of a list, and names the one that is wrong. */
  private static <F, T> List<T> each(String name, @Nullable List<F> fields, Function<F, T> build) {
    List<T> built = new ArrayList<>();
    for (F element : required(name, fields)) {
      try {
        built.add(build.apply(element));
      } catch (IllegalArgumentException mistake) {
        throw new IllegalArgumentException(
            "%s[%d]: %s".formatted(name, built.size(), mistake.getMessage()), mistake);
      }
    }
    return built;
  }

  private static <T> T required(String name, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException(name + " is missing");
    }
    return value;
  }
}
