package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Gauge;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** How long each of the most recent kinds of job takes on this node. It survives a restart. */
public final class RunTimes {
  private static final Topic<Saved> TOPIC = new Topic<>("run-times", Saved.class);
  private static final int MAX_KINDS = 1024;
  private static final int PUBLISHED_KINDS = 64;
  private static final long BLOCK_MICROS = 100_000;
  private static final long SAVE_AFTER_MICROS = 5_000_000;

  private record Saved(String key, Gauge.Snapshot history, Instant newestAt) {}

  private final Loop loop;
  private final Journal journal;
  private final double caution;
  private final Map<String, Gauge> leastRecentFirst = new LinkedHashMap<>();
  private final Set<String> unsaved = new LinkedHashSet<>();
  private final Set<String> inJournal = new LinkedHashSet<>();
  private boolean saveUnderWay;

  public RunTimes(Loop loop, Journal journal, double caution) {
    this.loop = loop;
    this.journal = journal;
    this.caution = caution;
  }

  public void recover(Notes notes) {
    List<Saved> kinds = new ArrayList<>(notes.under(TOPIC));
    kinds.sort(Comparator.comparing(Saved::newestAt));
    for (Saved saved : kinds) {
      long age = Durations.toMicros(WallClock.elapsed(saved.newestAt(), loop.wallTime()));
      inJournal.add(saved.key());
      keep(saved.key(), new Gauge(BLOCK_MICROS, saved.history(), loop.nowMicros() - age));
    }
  }

  /** Writes what has changed. It happens by itself a few seconds after a run. */
  public void save() {
    for (String key : List.copyOf(inJournal)) {
      if (!leastRecentFirst.containsKey(key)) {
        inJournal.remove(key);
        journal.erase(TOPIC, key);
      }
    }
    for (String key : unsaved) {
      Duration age = Durations.ofMicros(learned(key).map(Outlook::age).orElse(0L));
      Gauge.Snapshot history = requireNonNull(leastRecentFirst.get(key)).snapshot();
      journal.put(TOPIC, key, new Saved(key, history, loop.wallTime().minus(age)));
    }
    inJournal.addAll(unsaved);
    unsaved.clear();
  }

  Optional<Outlook> learned(String key) {
    Gauge gauge = leastRecentFirst.get(key);
    return gauge == null ? Optional.empty() : gauge.read(loop.nowMicros());
  }

  /** Returns the work to count for a job, if this node has run that kind. */
  Optional<Long> workMicros(RunTimeBasis job) {
    return job.runTime(learned(job.key()))
        .map(runTime -> RunTimeBasis.workMicros(runTime, caution));
  }

  /** Returns whether this node's runs of the kind have taken much the same time. */
  boolean isSteady(RunTimeBasis job) {
    return learned(job.key()).filter(RunTimeBasis::isSteady).isPresent();
  }

  void learn(RunTimeBasis job, long micros) {
    for (String key : job.keys()) {
      Gauge known = leastRecentFirst.remove(key);
      Gauge gauge = known == null ? new Gauge(BLOCK_MICROS) : known;
      gauge.observe(loop.nowMicros(), (double) Math.max(1, micros) / job.size());
      keep(key, gauge);
      unsaved.add(key);
    }
    saveSoon();
  }

  Map<String, Outlook> mostRecent() {
    Map<String, Outlook> published = new HashMap<>();
    leastRecentFirst.keySet().stream()
        .skip(Math.max(0, leastRecentFirst.size() - PUBLISHED_KINDS))
        .forEach(key -> learned(key).ifPresent(figure -> published.put(key, figure)));
    return Collections.unmodifiableMap(published);
  }

  private void keep(String key, Gauge gauge) {
    leastRecentFirst.put(key, gauge);
    if (leastRecentFirst.size() > MAX_KINDS) {
      String oldest = leastRecentFirst.keySet().iterator().next();
      leastRecentFirst.remove(oldest);
      unsaved.remove(oldest);
    }
  }

  // One save at a time, or they would pile up behind a disk that is full.
  private void saveSoon() {
    if (!saveUnderWay && !unsaved.isEmpty()) {
      saveUnderWay = true;
      loop.after(
          SAVE_AFTER_MICROS,
          () -> {
            save();
            journal.afterWrites(
                () -> {
                  saveUnderWay = false;
                  saveSoon();
                });
          });
    }
  }
}
