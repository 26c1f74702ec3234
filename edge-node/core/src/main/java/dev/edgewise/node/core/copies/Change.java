package dev.edgewise.node.core.copies;

import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.CopyRow;
import java.util.List;

/** Rows that a standby writes all or none of, and the files that it must have first. */
record Change(List<CopyRow> rows, List<StoredFile> files) {
  static final Change NONE = new Change(List.of(), List.of());

  boolean isEmpty() {
    return rows.isEmpty() && files.isEmpty();
  }
}
