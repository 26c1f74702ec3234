package dev.edgewise.loadtests.stations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.uplink.UplinkReplay;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.node.uplink.SlotFrames;
import dev.edgewise.node.uplink.UplinkMessages;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmulationTest {
  private static final Emulation.Settings FLAT_OUT =
      new Emulation.Settings("p", UplinkPolicy.OLIUS, Duration.ZERO, Duration.ofSeconds(5), 1);

  private final List<String> notes = new ArrayList<>();
  private UplinkWorkload workload;

  private record Silent(Runnable onSend) implements ControllerLink {
    @Override
    public void attach(List<UplinkMessages.Attach> picos, LongConsumer roundTripNanos) {}

    @Override
    public void send(SlotFrames.Reports reports) {
      onSend.run();
    }

    @Override
    public Optional<List<Grant>> await(long deadline) {
      return Optional.empty();
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void readScenario(@TempDir Path directory) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("s.json"),
            "{\"slots\": 300, \"picos\": [{\"users\": [{\"rate\": 0.7}]}]}");
    workload = UplinkWorkload.read(List.of(file), null, Progress.SILENT);
  }

  @Test
  void stationsDecodeLocallyOnceTheirControllerIsGone() {
    Emulation result =
        Emulation.run(
            workload,
            FLAT_OUT,
            List.of(
                new Silent(
                    () -> {
                      throw new EdgewiseException(503, "gone");
                    })),
            notes::add);

    assertThat(result.unanswered()).isEqualTo(300);
    assertThat(result.late()).isZero();
    assertThat(result.cost()).isEqualTo(localCost());
    assertThat(notes).contains("decoding locally until the controller answers: gone");
  }

  @Test
  void aLateGrantIsPlayedAsLocalDecodingAndCounted() {
    Emulation result = Emulation.run(workload, FLAT_OUT, List.of(new Silent(() -> {})), notes::add);

    assertThat(result.late()).isEqualByComparingTo("1");
    assertThat(result.unanswered()).isZero();
    assertThat(result.cost()).isEqualTo(localCost());
  }

  private BigDecimal localCost() {
    return new UplinkReplay(workload, 1, null, Progress.SILENT)
        .compare(List.of(UplinkPolicy.LOCAL_ONLY), false)
        .policies()
        .get(0)
        .cost();
  }
}
