package dev.edgewise.node.core.schedule;

import dev.edgewise.api.Job;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.schedule.ScheduleRecord;
import dev.edgewise.node.model.schedule.UsedTimes;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A home's schedules, and what it remembers of those that are gone. Each is one note. */
final class ScheduleTable {
  private static final int MAX_GONE_PER_TENANT = 1_000;

  private final Schedules.Parts parts;
  private final BiConsumer<AuditEntry.Actor, Job> submitted;
  private final NavigableMap<String, OpenSchedule> open = new TreeMap<>();
  private final NavigableMap<String, ScheduleRecord> gone = new TreeMap<>();

  ScheduleTable(Schedules.Parts parts, BiConsumer<AuditEntry.Actor, Job> submitted) {
    this.parts = parts;
    this.submitted = submitted;
  }

  static String key(String tenant, String name) {
    return tenant + "/" + name;
  }

  void recover(Notes notes) {
    for (ScheduleRecord record : notes.under(Schedules.TOPIC)) {
      String key = key(record.tenant(), record.name());
      if (record.spec() == null) {
        gone.put(key, record);
      } else {
        open.put(key, new OpenSchedule(parts, record, submitted));
      }
    }
    open.values().forEach(OpenSchedule::recover);
  }

  /** Returns those of a tenant, or with null of all, by their keys. */
  NavigableMap<String, OpenSchedule> of(@Nullable String tenant) {
    return Collections.unmodifiableNavigableMap(tenant == null ? open : partOf(tenant, open));
  }

  List<OpenSchedule> all() {
    return List.copyOf(open.values());
  }

  Optional<OpenSchedule> find(String tenant, String name) {
    return Optional.ofNullable(open.get(key(tenant, name)));
  }

  /** Returns the latest that had this name here, also if it is gone. */
  Optional<ScheduleRecord> latest(String tenant, String name) {
    return find(tenant, name)
        .map(OpenSchedule::toRecord)
        .or(() -> Optional.ofNullable(gone.get(key(tenant, name))));
  }

  /** Puts it in place of any other of its name, whose used times it takes on. */
  void put(ScheduleRecord record, Consumer<OpenSchedule> durable) {
    String key = key(record.tenant(), record.name());
    UsedTimes before =
        latest(record.tenant(), record.name()).map(ScheduleRecord::used).orElse(UsedTimes.NONE);
    OpenSchedule schedule = new OpenSchedule(parts, record.alsoUsed(before), submitted);
    gone.remove(key);
    Optional.ofNullable(open.put(key, schedule)).ifPresent(OpenSchedule::close);
    schedule.save(() -> durable.accept(schedule));
  }

  void remove(OpenSchedule schedule, Runnable durable) {
    String key = key(schedule.tenant(), schedule.name());
    Map<String, ScheduleRecord> others = partOf(schedule.tenant(), gone);
    if (others.size() >= MAX_GONE_PER_TENANT) {
      String oldest =
          Collections.min(
                  others.entrySet(),
                  Map.Entry.comparingByValue(Comparator.comparing(ScheduleRecord::seen)))
              .getKey();
      gone.remove(oldest);
      parts.journal().erase(Schedules.TOPIC, oldest);
    }
    ScheduleRecord remains = schedule.close();
    open.remove(key);
    gone.put(key, remains);
    parts.journal().put(Schedules.TOPIC, key, remains, durable);
  }

  private static <T> NavigableMap<String, T> partOf(String tenant, NavigableMap<String, T> all) {
    return all.subMap(key(tenant, ""), true, key(tenant, "\uffff"), false);
  }
}
