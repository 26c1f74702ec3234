package dev.edgewise.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.node.server.TestNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/virsh} against libvirt's test driver, for which a host is an XML file. */
class VirshExampleTest {
  private static final Path EXAMPLE = Path.of("../examples/virsh").toAbsolutePath();
  private static final String SCRIPT = EXAMPLE.resolve("edgewise-virsh").toString();
  private static final String SAMPLES = "/v1/consolidation/samples";
  private static final int RUNNING = 1;
  private static final int SHUT_OFF = 5;

  @TempDir Path directory;

  private record Ended(int code, String output) {}

  @BeforeAll
  static void needsVirsh() {
    assumeTrue(
        System.getenv("CI") != null
            || Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "virsh"))),
        "virsh is absent; Debian has it in libvirt-clients");
  }

  @Tag("slow")
  @Test
  void coordinatorTakesEveryStepAsFarAsTheDriverGoes() throws Exception {
    host("rack-1", vm("web", RUNNING), vm("mail", RUNNING), vm("db", SHUT_OFF));
    host("rack-2", vm("db", RUNNING));
    host("rack-3");
    List<Process> reports =
        List.of(
            start("report", uri("rack-1"), "rack-1", "1"),
            start("report", uri("rack-2"), "rack-2", "1"),
            start("report", uri("rack-3"), "rack-3", "1"));
    try (TestFleet fleet = new TestFleet(directory, exampleOnTheTestDriver())) {
      TestNode hub = fleet.coordinator;
      for (Process report : reports) {
        assertThat(hub.post(SAMPLES, end(report).output()).text()).contains("\"refused\":[]");
      }

      assertThat(ConsolidationTest.outcomes(ConsolidationTest.apply(hub)))
          .satisfiesExactly(
              step ->
                  assertThat(step)
                      .startsWith("migrate db from rack-2 to rack-1")
                      .containsPattern("not supported by .*: virDomainMigrate|exited with 124")
                      .endsWith("db is still on rack-2"),
              step -> assertThat(step).isEqualTo("sleep rack-3"));
      assertThat(directory.resolve("rack-3.xml")).doesNotExist();

      // The driver's VMs cannot be made busier, so these reports are written here.
      String busy = "{\"name\": \"%s\", \"cpus\": 14, \"utilisation\": 1.5, \"pinned\": %b}";
      String report = "{\"host\": \"%s\", \"vms\": [%s]}";
      hub.post(
          SAMPLES,
          report.formatted(
              "rack-1", busy.formatted("web", true) + "," + busy.formatted("mail", false)));
      hub.post(SAMPLES, report.formatted("rack-2", busy.formatted("db", true)));
      assertThat(ConsolidationTest.outcomes(ConsolidationTest.apply(hub)))
          .startsWith("wake rack-3");
    }
  }

  @Test
  void namesStayTextAndAHostWithVmsStaysAwake() throws Exception {
    String odd = "$(touch ran); x";
    host("rack-1", vm("web", RUNNING), vm(odd, RUNNING));

    assertThat(end(start("report", uri("rack-1"), "rack-1", "1")))
        .isEqualTo(new Ended(1, "'" + odd + "' is not a name that Edgewise accepts for a VM"));
    assertThat(end(start("locate", uri("rack-1"), odd))).isEqualTo(new Ended(0, uuid(odd)));
    assertThat(end(start("locate", uri("rack-1"), "1")).code()).as("the id of web").isEqualTo(1);
    assertThat(end(start("sleep", uri("rack-1"), "touch", "ran")).output())
        .endsWith("still runs VMs");
    assertThat(directory.resolve("ran")).doesNotExist();
  }

  private String exampleOnTheTestDriver() throws IOException {
    String awake = "'" + directory.resolve("{host}.xml") + "'";
    String asleep = "'" + directory.resolve("{host}.asleep") + "'";
    String settings =
        Files.readString(EXAMPLE.resolve("consolidation.yaml"))
            .replaceAll("qemu\\+ssh://(\\{\\w+})/system", uri("$1"))
            .replace("ssh, \"{host}\", systemctl, suspend", "mv, " + awake + ", " + asleep)
            .replace("etherwake, \"{host}\"", "mv, " + asleep + ", " + awake)
            // virsh 9.0 often hangs when a migration is refused at once.
            .replace("migrate: [", "migrate: [timeout, '1', ")
            .replace("edgewise-virsh", "'" + SCRIPT + "'");
    assertThat(settings.replace("test:///", ""))
        .as("nothing may reach a real host")
        .doesNotContain("://", "ssh,", "etherwake,");
    return settings + "  warmUp: 1";
  }

  private String uri(String host) {
    return "test://" + directory.resolve(host + ".xml");
  }

  private void host(String name, String... vms) throws IOException {
    Files.writeString(
        directory.resolve(name + ".xml"),
        Stream.of(vms).collect(Collectors.joining("", "<node>", "</node>")));
  }

  private static String vm(String name, int state) {
    return """
        <domain type='test' xmlns:test='http://libvirt.org/schemas/domain/test/1.0'>
          <name>%s</name><uuid>%s</uuid><memory unit='GiB'>1</memory><vcpu>2</vcpu>
          <os><type>hvm</type></os><test:runstate>%d</test:runstate>
        </domain>"""
        .formatted(name, uuid(name), state);
  }

  private static String uuid(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  private Process start(String... arguments) throws IOException {
    return new ProcessBuilder(Stream.concat(Stream.of(SCRIPT), Stream.of(arguments)).toList())
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .start();
  }

  private static Ended end(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Ended(process.waitFor(), output.strip());
  }
}
