package dev.edgewise.node.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigLoaderTest {
  @TempDir Path directory;

  private NodeConfig load(String yaml, Map<String, Object> flags) throws IOException {
    Path file = Files.writeString(directory.resolve("node.yaml"), yaml);
    return ConfigLoader.load(file, Wire.tree(flags), Map.of("HOME", "/home/operator")).node();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing yet\n", "---\n", "labels:\nlimits:\n"})
  void defaultsStayOnLoopback(String yaml) throws IOException {
    NodeConfig config = load(yaml, Map.of());

    assertThat(List.of(config.bind(), config.clusterBind())).containsOnly("127.0.0.1");
    assertThat(config.join()).isEmpty();
    assertThat(config.dataDir()).isEqualTo(Path.of("/home/operator/.edgewise/nodes/local"));
    assertThat(config.fairness()).isEqualTo(0.05);
  }

  @Test
  void variablesWinOverTheFileAndFlagsOverBoth() throws IOException {
    Path file =
        Files.writeString(directory.resolve("node.yaml"), "{slots: 1, speed: 1, site: north}");
    Map<String, String> variables =
        Map.of(
            "EDGEWISE_NODE_SLOTS",
            "2",
            "EDGEWISE_NODE_SPEED",
            "2",
            "EDGEWISE_NODE_LIMITS_LOG_SIZE",
            "1KiB",
            "EDGEWISE_NODE_LABELS",
            "{gpu: t4}");

    NodeConfig config = ConfigLoader.load(file, Wire.tree(Map.of("slots", 3)), variables).node();

    assertThat(
            List.of(
                config.site(),
                config.speed(),
                config.slots(),
                config.limits().logSize().bytes(),
                config.labels()))
        .isEqualTo(List.of("north", 2.0, 3, 1024L, Map.of("gpu", "t4")));
    assertThatThrownBy(
            () ->
                ConfigLoader.load(null, Wire.tree(Map.of()), Map.of("EDGEWISE_NODE_HTTPPORT", "1")))
        .hasMessageContaining("the nearest is EDGEWISE_NODE_HTTP_PORT");
  }

  @Test
  void badValueNamesItsVariableUnlessAFlagGaveIt() {
    Map<String, String> variables =
        Map.of("EDGEWISE_NODE_SITE", "north", "EDGEWISE_NODE_SLOTS", "-1");

    assertThatThrownBy(() -> ConfigLoader.load(null, Wire.tree(Map.of()), variables))
        .hasMessageStartingWith("EDGEWISE_NODE_SLOTS: slots must be");
    assertThatThrownBy(() -> ConfigLoader.load(null, Wire.tree(Map.of("slots", -2)), variables))
        .hasMessageStartingWith("slots must be");
  }

  @Test
  void tildeIsTheUsersHome() throws IOException {
    assertThat(load("dataDir: ~/edge", Map.of()).dataDir())
        .isEqualTo(Path.of("/home/operator/edge"));
  }

  @Test
  void syntaxErrorIsPlacedOnItsOwnLine() {
    assertThatThrownBy(() -> load("labels:\n\tgpu: t4\n", Map.of()))
        .hasMessageContainingAll("line 2", "TAB");
  }

  @Test
  void flagsWinOverTheFileAndSectionsMerge() throws IOException {
    NodeConfig config =
        load(
            "\uFEFFname: a\r\nslots: 3\r\ndataDir: state\r\nlabels: {gpu: yes, rack: 07, fw: 1.10}\r\nlimits: {jobs: 5}\r\n",
            Map.of("slots", 4, "labels", Map.of("zone", "n")));

    assertThat(config.slots()).isEqualTo(4);
    assertThat(config.dataDir()).isEqualTo(directory.resolve("state"));
    assertThat(config.labels())
        .isEqualTo(Map.of("gpu", "yes", "rack", "07", "fw", "1.10", "zone", "n"));
    assertThat(config.limits().jobs()).isEqualTo(5);
    assertThat(config.limits().logSize()).isEqualTo(ByteSize.parse("64MiB"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      http-port: 1            | the nearest valid one is 'httpPort'
      limits: {logsize: 1MB}  | the nearest valid one is 'limits.logSize'
      slots: many             | slots must be a whole number
      gpus: all               | gpus must be auto or a list
      slots: -1               | slots must be from 0
      memory: 512             | '512' is not a size
      policy: best            | choose from ondisc
      join: [elsewhere]       | HOST:PORT
      name: ../up             | name must be
      tenants: {a: {share: 0}} | tenants.a.share must be from 0.001
      tenants: {a: {jobs: 0}} | tenants.a.jobs must be from 1
      tenants: {a: {shar: 1}} | the nearest valid one is 'tenants.a.share'
      tenants: {a: }          | tenants.a
      tenants: {a/b: {}}      | a name under tenants must be
      slots = 3               | expected settings as 'key: value'
      slots: [                | not valid YAML
      {name: &a x, site: *a}  | write out the value of *a
      """)
  void mistakesNameTheFileAndTheCause(String yaml, String complaint) {
    assertThatThrownBy(() -> load(yaml, Map.of()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("node.yaml", complaint);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          retention: {age: 3M}    | retention.age: in '3M'
          retention: {age:3d}     | retention.age:3d
          labels: {gpu:t4}        | labels.gpu:t4
          """)
  void aSettingIsNeverMisreadOrDropped(String text, String message, @TempDir Path scratch)
      throws IOException {
    Path file = Files.writeString(scratch.resolve("node.yaml"), text);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> ConfigLoader.load(file, JsonNodeFactory.instance.objectNode(), Map.of()))
        .withMessageContaining(message);
  }

  @Test
  void aTenantHasTheUsualLimitsExceptThoseThatItSets() throws IOException {
    TenantLimits tenants =
        load("{limits: {tenantJobs: 7}, tenants: {a: {share: 2.5, jobBytes: 1KiB}}}", Map.of())
            .tenantLimits();

    assertThat(tenants.share("a")).isEqualTo(2.5);
    assertThat(tenants.cap("a")).isEqualTo(new QueueLimit(7, 1024));
    assertThat(tenants.share("b")).isEqualTo(1);
    assertThat(tenants.cap("b")).isEqualTo(new QueueLimit(7, Long.MAX_VALUE));
  }

  @Test
  void autoDeclaresTheGpusThatNvidiaSmiLists() throws IOException {
    NodeConfig config = withNvidiaSmi("echo 0; echo 1; echo 3", "{gpus: auto, slots: 1}");

    assertThat(config.gpus()).containsExactly(0, 1, 3);
    assertThat(config.slots()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          echo No devices; exit 6 | nvidia-smi exited with 6: 'No devices'
          true                    | nvidia-smi lists no GPU
          echo hello              | nvidia-smi printed 'hello'
          """)
  void autoSaysHowNvidiaSmiFailed(String script, String complaint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> withNvidiaSmi(script, "gpus: auto"))
        .withMessageContaining(complaint);
  }

  @Test
  void autoNeedsNvidiaSmiUnlessAFlagListsTheGpus() throws IOException {
    Path file = Files.writeString(directory.resolve("auto.yaml"), "gpus: auto");
    ObjectNode flags = JsonNodeFactory.instance.objectNode();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> ConfigLoader.load(file, flags, Map.of()))
        .withMessageContaining("nvidia-smi is not on the PATH");
    flags.putArray("gpus").add("2");
    assertThat(ConfigLoader.load(file, flags, Map.of()).node().gpus()).containsExactly(2);
  }

  private NodeConfig withNvidiaSmi(String script, String yaml) throws IOException {
    Path fake = Files.writeString(directory.resolve("nvidia-smi"), "#!/bin/sh\n" + script);
    assertThat(fake.toFile().setExecutable(true)).isTrue();
    return ConfigLoader.load(
            Files.writeString(directory.resolve("node.yaml"), yaml),
            JsonNodeFactory.instance.objectNode(),
            Map.of("PATH", directory.toString()))
        .node();
  }

  @Test
  void anEmptyFlagIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                ConfigLoader.load(
                    null, JsonNodeFactory.instance.objectNode().put("dataDir", ""), Map.of()))
        .withMessage("the flag for dataDir is empty");
  }
}
