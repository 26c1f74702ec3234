package dev.edgewise.node.content;

import static dev.edgewise.node.content.CachingNode.CHUNK;
import static dev.edgewise.node.content.CachingNode.checking;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.cache.store.ChunkStore;
import dev.edgewise.node.store.SmallDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real node on a disk of 16 MiB, of which files may take about 12. */
@Timeout(180)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DiskSpaceTest {
  @TempDir static Path scratch;
  private static SmallDisk disk;
  private static MockOrigin origin;
  private static CachingNode node;

  @BeforeAll
  static void start() throws IOException {
    disk = new SmallDisk(scratch.resolve("disk"));
    origin = new MockOrigin();
    node = CachingNode.start(disk.root, "solo", origin, "64MiB", "limits: {minFreeDisk: 1MiB}");
  }

  @AfterAll
  static void stop() throws IOException {
    if (node != null) {
      node.close();
      origin.close();
      disk.close();
    }
  }

  private static MockOrigin.Resource file(int chunks, boolean declaresLength) {
    MockOrigin.Resource file = origin.serve("/open/" + UUID.randomUUID(), chunks * CHUNK);
    file.declaresLength = declaresLength;
    return file;
  }

  private static String submit(MockOrigin.Resource file) {
    return node.api().submit(checking(file, JobInput.url(file.url))).id();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void inputsThatDoNotFitTogetherTakeTurnsAndNoneIsAskedForThrice(boolean declaresLength) {
    List<MockOrigin.Resource> files =
        Stream.generate(() -> file(7, declaresLength)).limit(4).toList();

    List<String> ids = files.stream().map(DiskSpaceTest::submit).toList();

    assertThat(ids).map(id -> node.api().finished(id).state()).containsOnly(JobState.SUCCEEDED);
    assertThat(files).allSatisfy(file -> assertThat(file.answers).hasSizeBetween(1, 2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void jobThatWaitsForRoomLeavesItsOriginAlone(boolean declaresLength) throws IOException {
    MockOrigin.Resource file = file(9, declaresLength);
    disk.fillUntilFree(4 * CHUNK);
    String id = submit(file);
    eventually(
        () -> assertThat(node.api().get("/v1/jobs/" + id + "/explain").text()).contains("no room"));

    // The end of each small job makes it try again.
    node.api().finished(submit(file(0, true)));
    node.api().finished(submit(file(0, true)));
    disk.free();
    node.api().finished(submit(file(0, true)));

    assertThat(node.api().finished(id).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(file.answers).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void inputsThatCanNeverFitFailTheirJob(boolean declaresLength) {
    Job job =
        node.run(
            JobSpec.command("true")
                .input(JobInput.url("a", file(8, declaresLength).url))
                .input(JobInput.url("b", file(8, declaresLength).url)));

    assertThat(job.state()).isEqualTo(JobState.FAILED);
    assertThat(job.reason()).contains("'b'", "that the node's disk holds");
  }

  @Test
  void outputTakesTheRoomOfItsJobsInputsButNotOfOneThatIsAnOutput() throws IOException {
    disk.fillUntilFree(11 * CHUNK + CHUNK / 2);
    Job job =
        node.run(
            JobSpec.command("sh", "-c", "head -c 1048576 /dev/zero >out; ln -s kept link")
                .input(JobInput.url("in", file(8, true).url))
                .input(JobInput.url("kept", file(0, true).url))
                .output("out")
                .output("link"));
    disk.free();

    assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.api().get("/v1/jobs/" + job.id() + "/logs").text()).contains("'out' waits");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "sleep 600 &"})
  void outputThatWaitsForRoomDoesNotTimeItsJobOut(String leftOver) throws IOException {
    disk.fillUntilFree(3 * CHUNK + CHUNK / 2);
    Duration timeout = Duration.ofSeconds(2);
    String id =
        node.api()
            .submit(
                JobSpec.command("sh", "-c", leftOver + "head -c 1048576 /dev/zero >out")
                    .output("out")
                    .timeout(timeout)
                    .retries(1))
            .id();
    eventually(
        () ->
            assertThat(node.api().get("/v1/jobs/" + id + "/logs").text()).contains("'out' waits"));

    assertThat(node.api().get("/v1/jobs/" + id + "?wait=2500ms").job().state())
        .isEqualTo(JobState.RUNNING);
    disk.free();

    assertThat(node.api().finished(id))
        .returns(JobState.SUCCEEDED, Job::state)
        .returns(1, Job::attempt);
  }

  // Last, since the other tests measure the room that is left.
  @Test
  @Order(Integer.MAX_VALUE)
  void cachedChunksGiveWay() {
    node.expect(file(9, true).with("ETag", "\"1\""), 2);
    assertThat(node.metric("stored_bytes")).isGreaterThan(8 * CHUNK);

    assertThat(node.api().finished(submit(file(9, true))).state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void reservedRoomIsNotGivenTwiceNorToTheCache(@TempDir Path elsewhere) throws IOException {
    try (SmallDisk own = new SmallDisk(elsewhere.resolve("disk"))) {
      DiskSpace space = new DiskSpace(new ChunkStore(own.root, 0, 0, () -> {}), own.root, CHUNK);
      try (DiskSpace.Reservation second = space.open(own.root, () -> 0)) {
        try (DiskSpace.Reservation first = space.open(own.root, () -> 0)) {
          assertThat(first.growTo(10 * CHUNK)).isTrue();
          assertThat(second.growTo(6 * CHUNK)).isFalse();
          assertThat(space.spareForCache()).isEqualTo(5L * CHUNK);
        }
        assertThat(second.growTo(6 * CHUNK)).isTrue();
      }
    }
  }
}
