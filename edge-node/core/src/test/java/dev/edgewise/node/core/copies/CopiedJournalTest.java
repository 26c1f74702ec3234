package dev.edgewise.node.core.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.journal.JournalRecord;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;

class CopiedJournalTest {
  private final CopiedJournal journal = new CopiedJournal(diskThatDropsWrites());

  @Test
  void markOfARerunCountsAloneAndInAGroup() {
    JournalRecord mark = new JournalRecord.UpdateJob(1, JobHistory.NEW.replaceBy("again"), null);

    journal.tryAppend(mark, Reply.ignored());
    assertThat(journal.finishedChanges()).isEqualTo(1);
    journal.tryAppend(new JournalRecord.Together(List.of(mark)), Reply.ignored());
    assertThat(journal.finishedChanges()).isEqualTo(2);
  }

  @Test
  void adoptingNoJobsDoesNotCount() {
    journal.tryAppend(new JournalRecord.AdoptJobs("other", List.of()), Reply.ignored());

    assertThat(journal.finishedChanges()).isZero();
  }

  private static NodeStore diskThatDropsWrites() {
    return (NodeStore)
        Proxy.newProxyInstance(
            NodeStore.class.getClassLoader(),
            new Class<?>[] {NodeStore.class},
            (disk, method, arguments) -> null);
  }
}
