package dev.edgewise.loadtests.stations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.uplink.UplinkReplay;
import dev.edgewise.loadtests.uplink.UplinkResult;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmulationTest {
  @TempDir Path directory;

  @Test
  void stationsDecodeLocallyOnceTheirControllerIsGone() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("s.json"),
            "{\"slots\": 300, \"picos\": [{\"users\": [{\"rate\": 0.7}]}]}");
    UplinkWorkload workload = UplinkWorkload.read(List.of(file), null, Progress.SILENT);
    ControllerLink dying =
        new ControllerLink() {
          @Override
          public <T> List<T> ask(String address, List<? extends Record> requests, Class<T> answer) {
            if (address.equals(Addresses.UPLINK_REPORT)) {
              throw new EdgewiseException(503, "gone");
            }
            return List.of();
          }

          @Override
          public void connect() {}
        };
    List<String> notes = new ArrayList<>();
    Emulation result =
        Emulation.run(workload, new Emulation.Settings("p", Duration.ZERO, 1), dying, notes::add);
    UplinkResult local =
        new UplinkReplay(workload, 1, null, Progress.SILENT)
            .compare(List.of(UplinkPolicy.LOCAL_ONLY), false);

    assertThat(result.unanswered()).isEqualTo(300);
    assertThat(result.cost()).isEqualTo(local.policies().get(0).cost());
    assertThat(notes).contains("decoding locally until the controller answers: gone");
  }
}
