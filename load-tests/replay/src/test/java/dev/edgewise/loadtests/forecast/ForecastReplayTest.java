package dev.edgewise.loadtests.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.loadtests.series.Series;
import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForecastReplayTest {
  @TempDir Path directory;

  private List<Series> read(String name, String text) throws IOException {
    List<Path> files = List.of(Files.writeString(directory.resolve(name), text.replace('~', '\n')));
    return SeriesFormat.of(null, files).read(files, null, Progress.SILENT);
  }

  private static ForecastResult compare(List<Series> series, int limit) {
    return new ForecastReplay(series, limit).compare(List.of("ensemble", "last"), Progress.SILENT);
  }

  @ParameterizedTest
  @CsvSource({"vms/planetlab/20110303,0.9", "radio/mahimahi,1"})
  void ensembleIsNearItsBestMemberAndAheadOfLast(String trace, double shareOfLast) {
    List<Path> files = DataFiles.expand(List.of(PublicTraces.find(trace)));
    ForecastResult result =
        compare(SeriesFormat.of(null, files).read(files, null, Progress.SILENT), Integer.MAX_VALUE);

    assertThat(result.policies().get(0).cost().doubleValue())
        .isLessThan(1.05 * result.bestMemberCost().doubleValue())
        .isLessThan(shareOfLast * result.policies().get(1).cost().doubleValue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.csv     | 2~0~0~1
          a.csv     | Load~~CPU %~2~0~0.0~1
          a.csv     | Title;~Time;Load;~1;2;~2;0;~3;;~4;0;~5;1;~Total;3;
          a.csv     | host,VALUE,note~a,2,x~a,0~a,NaN,y~a,0,~a,1,z
          a.up      | 0~99~300
          planetlab | 2~0~0~1
          """)
  void everySpellingGivesTheSameSeries(String name, String text) throws IOException {
    Series series = read(name, text).get(0);

    assertThat(IntStream.range(0, series.size()).mapToDouble(series::at))
        .containsExactly(2.0, 0.0, 0.0, 1.0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.csv     | 1,5~2,5         | line 1: this may be two columns or a decimal comma
          a.csv     | value~1~2,5     | line 3: expected the 1 fields
          a.csv     | a,b,c~1,2,3     | name the series with --column
          a.csv     | t,v~2,1~1,1     | oldest first
          a.csv     | 1~-2            | line 2: the sample -2 is negative
          a.csv     | 1               | nothing to forecast
          a.up      | 5~4             | line 2: the time goes back
          a.up      | 1700000000000   | past the limit
          planetlab | 101             | from 0 to 100
          a.txt     | 1               | give --format
          """)
  void mistakesAreNamed(String name, String text, String complaint) {
    assertThatThrownBy(() -> compare(read(name, text), 100))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(complaint);
  }

  @Test
  void errorsArePooledOverTheEarliestSamples() throws IOException {
    List<Series> both = List.of(read("a.csv", "0~1~99").get(0), read("b.csv", "0~7~99").get(0));

    assertThat(compare(both, 4).policies().get(1).cost()).isEqualByComparingTo("5");
  }

  @Test
  void noForecastSeesItsOwnSample() throws IOException {
    StringWriter calm = new StringWriter();
    StringWriter wild = new StringWriter();
    new ForecastReplay(read("a.csv", "1~4~2~8~3"), 9).writeForecasts("ensemble", calm);
    new ForecastReplay(read("a.csv", "1~4~2~8~900"), 9).writeForecasts("ensemble", wild);

    assertThat(wild.toString().replace(",900.0", ",3.0")).isEqualTo(calm.toString());
  }
}
