package dev.edgewise.loadtests.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CacheReplayTest {
  private static final Group GROUP = Group.ofEqual(4, 50, new Costs(1, 5, 20));

  @TempDir Path directory;

  private static CacheTrace read(Path file, Integer caches, int limit) {
    return CacheTrace.read(
        List.of(file), CacheFormat.of(null, List.of(file)), caches, limit, 1, Progress.SILENT);
  }

  private CacheTrace read(String name, String content) throws IOException {
    return read(Files.writeString(directory.resolve(name), content), null, Integer.MAX_VALUE);
  }

  private static List<String> keys(CacheTrace trace) {
    return IntStream.range(0, trace.requests().size())
        .mapToObj(request -> trace.keys().get(trace.requests().file(request)))
        .toList();
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "cache2k/web07.trace.gz,20000",
    "lirs/multi2.trace,20000",
    "semicomplete-2015.clf.gz,10000"
  })
  void publicTracesStayNearTheBound(String name, int records) {
    CacheTrace trace = read(PublicTraces.find("cache/" + name), 4, 20_000);

    CacheResult result =
        new CacheReplay(trace, List.of(PolicyName.values()), 1, Progress.SILENT)
            .compare(GROUP, true);

    Map<String, CacheResult.Line> lines =
        result.policies().stream().collect(Collectors.toMap(CacheResult.Line::name, line -> line));
    assertThat(result.records()).isEqualTo(records);
    assertThat(lines.get("camul").ratio().doubleValue()).isBetween(1.0, 1.6);
    assertThat(lines.get("hedged").ratio().doubleValue()).isBetween(1.0, 1.35);
    assertThat(lines.get("hedged").cost())
        .isLessThan(lines.get("bypass").cost())
        .isLessThanOrEqualTo(lines.get("lru-relay").cost() * 2 / 5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cache,key\n0,a\n2,007\n",
        "\uFEFFRequests of May\r\n\r\n Key ;CACHE;\r\na;0;\r\n;;\r\n\"007\";2.0;\r\n"
      })
  void tableGivesEachRequestsCacheHoweverItWasSaved(String content) throws IOException {
    CacheTrace trace = read("requests.csv", content);

    assertThat(keys(trace)).containsExactly("a", "007");
    assertThat(trace.requests().cache(1)).isEqualTo(2);
    assertThat(trace.caches()).isEqualTo(3);
  }

  @Test
  void rowsWithoutARequestAreCounted() throws IOException {
    CacheTrace blocks = read("blocks.lirs", "7\n*\n 07 \n");
    CacheTrace log =
        read(
            "access.log",
            """
        a - - [17/May/2015:10:05:03 +0000] "GET /x?q=\\"y\\" HTTP/1.1" 200 5 "-" "agent"
        b - - [17/May/2015:10:05:04 +0000] "-" 408 -
        """);

    assertThat(keys(blocks)).containsExactly("7", "7");
    assertThat(blocks.skipped()).isEqualTo(Map.of("a marker line", 1L));
    assertThat(keys(log)).containsExactly("/x?q=\\\"y\\\"");
    assertThat(log.skipped()).isEqualTo(Map.of("the request names no URL", 1L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a.lirs    | 1~two~            | a.lirs, line 2: expected one block number
      a.clf     | hello~            | a.clf, line 1: expected a log entry
      a.csv     | 0,a~1,b~          | expected a CSV header
      a.csv     | cache,key~-1,a~   | line 2: cache -1 is not from 0
      a.csv     | cache,key~0,a,b~  | line 2: expected the 2 fields
      a.csv     | cache,key~        | holds no request
      a.cache2k | abcdef            | request 1: the file ends within
      a.cache2k | 10~11~12~13~      | try --format lirs
      a.trace   | 1~                | give --format, one of lirs, cache2k, clf, csv
      """)
  void wrongFilesNameTheCause(String name, String content, String complaint) {
    assertThatThrownBy(() -> read(name, content.replace('~', '\n')))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(complaint);
  }

  @Test
  void smallTraceHasAnExactRatioAndAScheduleThatStaysText() throws IOException {
    CacheReplay replay =
        new CacheReplay(
            read("small.csv", "cache,key\n0,=sum()\n0,-5\n0,-5\n0,b\n"),
            List.of(PolicyName.LRU),
            1,
            Progress.SILENT);
    Group group = Group.ofEqual(1, 1, new Costs(1, 2, 3));
    StringWriter schedule = new StringWriter();

    CacheResult result = replay.compare(group, true);
    replay.writeSchedule(group, schedule);

    assertThat(result.optimum()).isEqualTo(7);
    assertThat(result.policies())
        .singleElement()
        .extracting(CacheResult.Line::cost, CacheResult.Line::ratio)
        .containsExactly(9L, new BigDecimal("1.286"));
    assertThat(schedule.toString().lines())
        .containsExactly("request,cache,evicted", "0,0,", "1,0,'=sum()", "3,0,-5");
  }
}
