package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

class ReportTest {
  @TempDir Path directory;

  @Test
  void usersTextStaysTextAndTheCommandHasItsSeed() throws Exception {
    Files.writeString(
        directory.resolve("a&b.json"),
        """
        {"servers": [{"id": "<script>"}], "jobs": [{"id": "</title><img>", "release": 0, "weight": 2, "processing": {"<script>": 4}}]}
        """);

    Document page = report("jobs @a&b.json");

    assertThat(List.of("script", "img"))
        .allMatch(tag -> page.getElementsByTagName(tag).getLength() == 0);
    assertThat(page.getDocumentElement().getTextContent())
        .contains(
            "</title><img>: 0 to 4",
            "marks 8 (optimum)",
            "tie for the lowest total weighted response time (in ticks): 8, which is 1.000 times the optimum",
            "edgewise replay jobs --seed=1 '" + directory.resolve("a&b.json") + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "cache @keys.csv --slots 4, Cost by cache size",
    "gangs --mix --limit 8 --devices 16, Ratio by the estimates",
    "uplink ../examples/uplink/light.json --limit 200 --no-bounds, Learning curve",
    "vms --daily 4 --days 1, Migrations a slot",
    "colocation ../examples/colocation/profiles.csv --limit 20, Longest wait"
  })
  void eachKindHasItsPlot(String arguments, String title) throws Exception {
    Files.writeString(directory.resolve("keys.csv"), "cache,key\n0,a\n0,b\n0,a\n");

    assertThat(report(arguments).getDocumentElement().getTextContent()).contains(title);
    assertThat(Files.readString(directory.resolve("page.html"))).doesNotContain("NaN", "Infinity");
  }

  @Test
  void noTwoCurvesLookAlike() throws Exception {
    Files.writeString(
        directory.resolve("one.json"),
        """
        {"servers": [{"id": "a"}], "jobs": [{"id": "j", "release": 0, "processing": {"a": 4}}]}
        """);

    NodeList spans = report("jobs @one.json").getElementsByTagName("span");

    assertThat(
            IntStream.range(0, spans.getLength())
                .mapToObj(at -> ((Element) spans.item(at)).getAttribute("class"))
                .filter(style -> style.startsWith("key")))
        .hasSizeGreaterThan(8)
        .doesNotHaveDuplicates();
  }

  @Test
  void aRatioBelowOneIsExplained() throws Exception {
    assertThat(
            report("uplink ../examples/uplink/light.json --limit 3")
                .getDocumentElement()
                .getTextContent())
        .contains("A ratio below 1 is luck");
  }

  @Test
  void aReportCannotOverwriteAnInput() {
    assertThat(ReplayRun.of(directory, "jobs @a.json --report @a.json").err())
        .contains("ends in .html");
  }

  private Document report(String arguments) throws Exception {
    ReplayRun run = ReplayRun.of(directory, arguments + " --report @page.html");
    assertThat(run.exitCode()).as(run.err()).isZero();
    return DocumentBuilderFactory.newDefaultInstance()
        .newDocumentBuilder()
        .parse(directory.resolve("page.html").toFile());
  }
}
