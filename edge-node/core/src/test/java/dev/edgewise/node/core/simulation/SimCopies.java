package dev.edgewise.node.core.simulation;

import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The table of a standby's copies, in memory. */
final class SimCopies {
  private final Map<Long, NavigableMap<Long, Map<String, CopyRow>>> rows = new HashMap<>();
  private final Map<Long, Map<Long, String>> ids = new HashMap<>();

  void write(JournalRecord.WriteCopy write) {
    NavigableMap<Long, Map<String, CopyRow>> copy = rowsOf(write.number());
    for (CopyRow row : write.rows()) {
      if (row.part().isEmpty()) {
        copy.remove(row.key());
        idsOf(write.number()).remove(row.key());
      } else {
        copy.computeIfAbsent(row.key(), first -> new TreeMap<>())
            .compute(row.part(), (part, before) -> row.value() == null ? null : row);
      }
      if (row.part().equals("job")) {
        idsOf(write.number()).put(row.key(), Codec.decode(row.value(), JobRecord.class).id());
      }
    }
  }

  void erase(JournalRecord.EraseCopy erase) {
    rowsOf(erase.number()).headMap(erase.lastKey(), true).clear();
    idsOf(erase.number()).keySet().removeIf(key -> key <= erase.lastKey());
  }

  List<CopyRow> page(long number, long afterKey, String part, int keys) {
    return rowsOf(number).tailMap(afterKey, false).values().stream()
        .map(
            parts ->
                parts.values().stream()
                    .filter(row -> part == null || row.part().equals(part))
                    .toList())
        .filter(some -> !some.isEmpty())
        .limit(keys)
        .flatMap(List::stream)
        .toList();
  }

  boolean has(long number, String id) {
    return idsOf(number).containsValue(id);
  }

  private NavigableMap<Long, Map<String, CopyRow>> rowsOf(long number) {
    return rows.computeIfAbsent(number, first -> new TreeMap<>());
  }

  private Map<Long, String> idsOf(long number) {
    return ids.computeIfAbsent(number, first -> new HashMap<>());
  }
}
