package dev.edgewise.loadtests.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InstanceReaderTest {
  private static final String SERVERS = "'servers': [{'id': 'a'}, {'id': 'cloud', 'queue': false}]";
  private static final String JOBS =
      "'jobs': [{'id': 'late', 'release': 9.0, 'weight': 2, 'processing': {'a': 4, 'cloud': 3}, 'upload': {'cloud': 5}},"
          + " {'id': 7, 'release': 0, 'processing': {'a': 1}}]";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{" + SERVERS + "," + JOBS + "}",
        "\uFEFF{'note': [{}], " + JOBS + "," + SERVERS + "}"
      })
  void readsDefaultsAndFieldsInAnyOrder(String json) throws IOException {
    Instance instance = read(9, json).instance();

    assertThat(instance.servers())
        .containsExactly(new Server("a", true), new Server("cloud", false));
    assertThat(instance.jobs())
        .containsExactly(
            new Job("7", 0, 1, Ticks.of(1, 0), Ticks.zero(2), Ticks.zero(2)),
            new Job("late", 9, 2, Ticks.of(4, 3), Ticks.of(0, 5), Ticks.zero(2)));
  }

  @Test
  void exportSurvivesARoundTripButItsObservedCostDoesNotSurviveALimit() throws IOException {
    String export =
        "{'tick': '1ms', 'assumes': 'Equal \\'slots\\'.', 'observedCost': 12, "
            + SERVERS
            + ","
            + JOBS
            + "}";
    Workload workload = read(9, export);
    StringWriter saved = new StringWriter();
    InstanceWriter.write(workload, saved);

    assertThat(workload.observedCost()).isEqualTo("12");
    assertThat(workload.assumes()).isEqualTo("Equal \"slots\".");
    assertThat(read(9, saved.toString())).isEqualTo(workload);
    assertThat(read(1, export).observedCost()).isNull();
  }

  @Test
  void slotsAndDescriptionsSurviveARoundTrip() throws IOException {
    Workload workload =
        read(
            9,
            "{'observedCost': 9, 'live': {'policy': 'own-finish', 'costByTenant': {'shop': 9}},"
                + " 'servers': [{'id': 'a', 'slots': 4, 'speed': 1.25}], 'jobs': [{'id': 'j',"
                + " 'release': 0, 'processing': {'a': 4}, 'kind': 'u/x', 'tenant': 'shop',"
                + " 'cpus': 3, 'requested': 7}]}");
    StringWriter saved = new StringWriter();
    InstanceWriter.write(workload, saved);

    assertThat(workload.instance().servers()).containsExactly(new Server("a", true, 4, 1.25));
    assertThat(workload.instance().jobs().get(0).description())
        .isEqualTo(new Job.Description("shop", "u/x", 3, 7));
    assertThat(workload.live())
        .isEqualTo(new LiveTraffic(Policy.OWN_FINISH, 0, Map.of("shop", 9L)));
    assertThat(read(9, saved.toString())).isEqualTo(workload);
    assertThatThrownBy(() -> read(9, saved.toString().replace("\"shop\": 9", "\"lab\": 9")))
        .hasMessageContaining("must name exactly the jobs' tenants");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'id': 'j', 'release': 0, 'processing': {'b': 1}}                     | job 'j': processing names the unknown server 'b'
      {'id': 'j', 'release': 0, 'processing': {}}                           | job 'j': no server can run it
      {'id': 'j', 'release': 0, 'processing': {'a': 0}}                     | job 'j': processing must be at least 1 tick
      {'id': 'j', 'release': 0.5, 'processing': {'a': 1}}                   | job 'j': release must be a whole number
      {'id': 'j', 'release': 1e999999999, 'processing': {'a': 1}}           | job 'j': release must be a whole number
      {'id': 'j', 'release': 0, 'cpus': 2, 'processing': {'a': 1}}          | job 'j': job j needs 2 cpus
      {'id': 'j', 'release': 0, 'cpus': 0, 'processing': {'a': 1}}          | job 'j': cpus must be from 1
      {'id': 'j', 'processing': {'a': 1}}                                   | job 'j': release is missing
      {'id': 'j', 'release': 0, 'weight': 0, 'processing': {'a': 1}}        | job 'j': weight must be from 1
      {'id': 'j', 'release': 0, 'processing': {'a': 1}, 'upload': 3}        | job 'j': upload must be an object
      {'id': 'j', 'release': 0, 'processing': {'a': 1}, 'uplaod': {'a': 1}} | a job has the unknown field 'uplaod'
      {'id': 'ok', 'release': 0, 'processing': {'a': 1}}                    | two jobs have the id 'ok'
      {'id': 'j', 'id': 'k'}                                                | not valid JSON: Duplicate field 'id'
      [[[[[[[[[[[[[[[[[[[[[[[[[                                             | a value is nested over 20 deep
      """)
  void badJobIsNamedWithLineAndCause(String job, String message) {
    String json =
        "{"
            + SERVERS
            + ",\n'jobs': [{'id': 'ok', 'release': 0, 'processing': {'a': 1}},\n"
            + job
            + "]}";
    assertThatThrownBy(() -> read(9, json))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("0.json, line 3: " + message);
  }

  @Test
  void severalFilesMustAgreeOnTheirServers() throws IOException {
    String first = "{" + SERVERS + "," + JOBS + "}";
    String more = "'jobs': [{'id': 'more', 'release': 3, 'processing': {'a': 1}}]}";

    assertThat(read(9, first, "{" + SERVERS + "," + more).instance().jobs())
        .extracting(Job::id)
        .containsExactly("7", "more", "late");
    assertThatThrownBy(() -> read(9, first, "{'servers': [{'id': 'a'}]," + more))
        .hasMessageContaining("1.json, line 1: the servers differ");
  }

  private Workload read(int limit, String... documents) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String document : documents) {
      files.add(
          Files.writeString(
              directory.resolve(files.size() + ".json"), document.replace('\'', '"')));
    }
    return InstanceReader.read(files, limit, Progress.SILENT);
  }
}
