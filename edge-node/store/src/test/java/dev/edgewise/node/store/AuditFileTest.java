package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.model.audit.AuditQueries;
import dev.edgewise.node.support.Futures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditFileTest {
  private static final AuditEntry.Actor ADMIN =
      new AuditEntry.Actor("node", null, Admin.Role.ADMIN, "default", "bus", null);

  @TempDir Path directory;
  private AuditFile file;

  @BeforeEach
  void open() throws IOException {
    file = new AuditFile(directory, new AuditFile.Limits(5, 3), Runnable::run);
  }

  @AfterEach
  void stop() throws Exception {
    file.stop();
  }

  @Test
  void floodPushesOutOnlyItsOwnActionAlsoAcrossARestart() throws Exception {
    file.add(entry(1, "token.create", "lab"));
    IntStream.range(10, 500).forEach(at -> file.add(entry(at, "job.submit", "lab")));
    stop();
    open();
    file.add(entry(500, "job.submit", "lab"));

    assertThat(times(null, List.of(), 0)).containsExactly(500L, 499L, 498L, 497L, 496L, 1L);
  }

  @Test
  void entriesWrittenLastStayWhenTheClockGoesBack() {
    Stream.of(90, 91, 92, 5).forEach(at -> file.add(entry(at, "node.drain", null)));

    assertThat(times(null, List.of(), 0)).containsExactly(92L, 91L, 5L);
  }

  @Test
  void filtersCombine() {
    file.add(entry(1, "secret.put", "lab"));
    file.add(entry(2, "secret.put", "shop"));
    file.add(entry(3, "job.cancel", "lab"));
    file.add(entry(4, "node.drain", null));

    assertThat(times("lab", List.of(), 0)).containsExactly(3L, 1L);
    assertThat(times(null, List.of("secret.put", "node.drain"), 2)).containsExactly(4L, 2L);
  }

  @Test
  void inheritedEntriesCountOnceAndApartFromItsOwn() {
    file.add(entry(9, "token.create", "lab"));
    List<AuditEntry> theirs =
        Stream.of(1, 2, 3).map(at -> entry(at, "token.create", "lab")).toList();

    Futures.<Boolean>of(reply -> file.inherit(theirs, reply)).await();
    Futures.<Boolean>of(reply -> file.inherit(theirs, reply)).await();

    assertThat(times(null, List.of(), 0)).containsExactly(9L, 3L, 2L, 1L);
  }

  @Test
  void damagedFileIsSetAside() throws Exception {
    stop();
    Files.writeString(directory.resolve(AuditTable.NAME), "not a database".repeat(100));
    open();
    file.add(entry(1, "node.drain", null));

    assertThat(times(null, List.of(), 0)).containsExactly(1L);
    assertThat(directory.resolve(AuditTable.NAME + ".damaged")).exists();
  }

  private List<Long> times(String tenant, List<String> actions, long since) {
    AuditQueries.Read filter =
        new AuditQueries.Read(tenant, actions, since, AuditQueries.Position.END, 100);
    return Futures.<List<AuditEntry>>of(reply -> file.read(filter, reply)).await().stream()
        .map(entry -> entry.at().toEpochMilli())
        .toList();
  }

  private static AuditEntry entry(int at, String action, String tenant) {
    return new AuditEntry(
        "n-" + at, Instant.ofEpochMilli(at), "n", ADMIN, action, tenant, "x", null);
  }
}
