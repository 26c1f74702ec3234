package dev.edgewise.node.core.port;

import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Recovered;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The journal on a node's own disk, with the reads that copying it needs. */
public interface NodeStore extends JobStore {
  /** Reads what a restart would find. */
  void reread(Reply<Recovered> found);

  void notes(Reply<Notes> found);

  /**
   * Reads the jobs that follow a key, in order, stopping early once they pass the limit of bytes.
   */
  void jobsAfter(long key, long maxBytes, Reply<List<JobRecord>> found);

  /**
   * Reads the next rows of a copy that this node holds, in order, and all of each key.
   *
   * @param part null for every part
   */
  void copyRows(long number, long afterKey, @Nullable String part, Reply<List<CopyRow>> found);

  /** The listener hears of the keys of the jobs that retention has deleted. */
  void onPruned(Consumer<List<Long>> listener);
}
