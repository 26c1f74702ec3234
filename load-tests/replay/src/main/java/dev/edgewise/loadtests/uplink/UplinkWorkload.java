package dev.edgewise.loadtests.uplink;

import dev.edgewise.learning.uplink.Channel;
import dev.edgewise.learning.uplink.Distribution;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Scenario;
import dev.edgewise.loadtests.series.Series;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scenario, and for how long to play it.
 *
 * @param skipped the rows of its recordings that held no reading
 */
public record UplinkWorkload(Scenario scenario, int slots, long skipped) {
  static final int SCENARIO_SLOTS = 200_000;
  private static final int LEAST_RECORDED_SLOTS = 20_000;
  private static final int PICOS_PER_PERMIT = 3;

  public UplinkWorkload {
    if (slots < 1) {
      throw new IllegalArgumentException("slots must be at least 1, not " + slots);
    }
  }

  /**
   * Reads a scenario, recorded channels, or both. Recordings replace the scenario's channels, user
   * by user.
   *
   * @param format that of every file; null to go by each one's name
   */
  public static UplinkWorkload read(
      List<Path> files, @Nullable UplinkFormat format, Progress progress) {
    UplinkWorkload written = null;
    List<Recording> recordings = new ArrayList<>();
    long samples = 0;
    for (Path file : files) {
      UplinkFormat kind = format == null ? UplinkFormat.of(file) : format;
      if (kind == UplinkFormat.SCENARIO) {
        if (written != null) {
          throw new BadInputException(file + ": is a second scenario; give one at a time");
        }
        written = ScenarioFile.read(file);
        continue;
      }
      Recording recording =
          kind == UplinkFormat.UCC ? Recording.ofUcc(file) : Recording.ofMahimahi(file);
      recordings.add(recording);
      samples += recording.slots().size();
      if (samples > Series.MAX_SAMPLES || recordings.size() > 2 * Scenario.MAX_STATIONS) {
        throw new BadInputException(
            "%s: is past the limit of %d recordings, or of %d readings in all"
                .formatted(file, 2 * Scenario.MAX_STATIONS, Series.MAX_SAMPLES));
      }
      progress.report("reading", recordings.size(), files.size());
    }
    List<Recording> usable = recordings.stream().filter(each -> !each.slots().isEmpty()).toList();
    if (written != null && recordings.isEmpty()) {
      return written;
    }
    if (usable.isEmpty()) {
      throw new BadInputException(files.get(files.size() - 1) + ": no row has a CQI");
    }
    return (written == null ? usualFor(usable) : written)
        .over(usable, recordings.stream().mapToLong(Recording::skipped).sum());
  }

  /** Reference picos of two users at rate 0.7, as many as give each recording a user. */
  private static UplinkWorkload usualFor(List<Recording> recordings) {
    Scenario.Station station =
        new Scenario.Station(
            new Pico(List.of(1.0, 2.0), Pico.DEFAULT_LIMIT, Pico.DEFAULT_LIMIT, Pico.Costs.DEFAULT),
            Collections.nCopies(2, new Scenario.User(Distribution.pairs(0.7), Channel.DEFAULT)),
            Scenario.DEFAULT_DRAIN);
    int picos = (recordings.size() + 1) / 2;
    return new UplinkWorkload(
        new Scenario(
            Collections.nCopies(picos, station), (picos + PICOS_PER_PERMIT - 1) / PICOS_PER_PERMIT),
        recordings.stream()
            .map(each -> each.slots().size())
            .reduce(LEAST_RECORDED_SLOTS, Math::max),
        0);
  }

  private UplinkWorkload over(List<Recording> recordings, long skippedRows) {
    int users = scenario.picos().stream().mapToInt(Pico::users).sum();
    if (users < recordings.size()) {
      throw new BadInputException(
          "the scenario has %d users, too few for %d recordings"
              .formatted(users, recordings.size()));
    }
    int laps = (users + recordings.size() - 1) / recordings.size();
    List<Scenario.Station> stations = new ArrayList<>();
    int next = 0;
    for (Scenario.Station station : scenario.stations()) {
      List<Scenario.User> recorded = new ArrayList<>();
      for (Scenario.User user : station.users()) {
        List<Channel.Rates> rates = recordings.get(next % recordings.size()).slots();
        // Users that share a recording start far apart in it.
        int offset = (int) ((long) rates.size() * (next / recordings.size()) / laps);
        recorded.add(new Scenario.User(user.arrivals(), new Channel.Recorded(rates, offset)));
        next++;
      }
      stations.add(new Scenario.Station(station.pico(), recorded, station.drain()));
    }
    return new UplinkWorkload(new Scenario(stations, scenario.permits()), slots, skippedRows);
  }

  public UplinkWorkload lasting(int otherSlots) {
    return new UplinkWorkload(scenario, otherSlots, skipped);
  }
}
