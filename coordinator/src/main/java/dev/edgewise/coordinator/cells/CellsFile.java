package dev.edgewise.coordinator.cells;

import dev.edgewise.algorithms.hived.CellType;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.api.ByteSize;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads HiveD's own YAML. Its addresses are labels, and none is contacted. */
public final class CellsFile {
  private static final int MAX_BYTES = 1 << 20;

  private final Map<String, YamlValue> definitions;
  private final Map<String, CellType> types = new HashMap<>();
  private final Map<String, CellType> chains = new LinkedHashMap<>();
  private final Set<String> pinnedIds = new LinkedHashSet<>();

  private CellsFile(Map<String, YamlValue> definitions) {
    this.definitions = definitions;
  }

  /** An {@link IllegalArgumentException} names the file, the place and the mistake. */
  public static Layout read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] text = in.readNBytes(MAX_BYTES + 1);
      if (text.length > MAX_BYTES) {
        throw new IllegalArgumentException("larger than the limit of " + new ByteSize(MAX_BYTES));
      }
      return layout(YamlValue.parse(text));
    } catch (NoSuchFileException absent) {
      throw new IllegalArgumentException(file + ": no such file", absent);
    } catch (IOException failure) {
      throw new IllegalArgumentException(
          file + ": cannot be read: " + failure.getMessage(), failure);
    } catch (IllegalArgumentException mistake) {
      throw new IllegalArgumentException(file + ": " + mistake.getMessage(), mistake);
    }
  }

  private static Layout layout(YamlValue root) {
    // All but the first two, and skuTypes, are HiveD's settings for Kubernetes.
    Function<String, YamlValue> top =
        root.fields(
            "physicalCluster",
            "virtualClusters",
            "kubeApiServerAddress",
            "kubeConfigFilePath",
            "webServerAddress",
            "forcePodBindThreshold",
            "waitingPodSchedulingBlockMilliSec");
    Function<String, YamlValue> physical =
        top.apply("physicalCluster").fields("cellTypes", "physicalCells", "skuTypes");
    CellsFile reader = new CellsFile(physical.apply("cellTypes").entries());
    reader.definitions.keySet().forEach(name -> reader.type(name, 1));
    List<Layout.Hardware> hardware =
        physical.apply("physicalCells").items().stream()
            .map(cell -> reader.hardware(cell, null))
            .toList();
    if (hardware.isEmpty()) {
      throw physical.apply("physicalCells").mistake("at least one cell is required");
    }
    return new Layout(
        hardware,
        top.apply("virtualClusters").entries().entrySet().stream()
            .map(entry -> reader.tenant(entry.getKey(), entry.getValue()))
            .toList());
  }

  private CellType type(String name, int depth) {
    YamlValue definition = definitions.get(name);
    if (definition == null) {
      return CellType.device(name);
    }
    CellType known = types.get(name);
    if (known != null) {
      return known;
    }
    if (depth > CellType.MAX_LEVELS) {
      throw definition.mistake(
          "the type contains itself, or has more than " + CellType.MAX_LEVELS + " levels");
    }
    Function<String, YamlValue> fields =
        definition.fields("childCellType", "childCellNumber", "isNodeLevel");
    CellType child = type(fields.apply("childCellType").text(), depth + 1);
    int children = fields.apply("childCellNumber").count();
    boolean isNode = fields.apply("isNodeLevel").flag();
    CellType type = definition.checked(() -> new CellType(name, child, children, isNode));
    types.put(name, type);
    return type;
  }

  /** The type is null at the top, where the cell must name it. */
  private Layout.Hardware hardware(YamlValue cell, @Nullable CellType implied) {
    Function<String, YamlValue> fields =
        cell.fields("cellType", "cellAddress", "pinnedCellId", "cellChildren");
    YamlValue named = fields.apply("cellType");
    CellType type = implied != null ? implied : chain(named);
    if (named.optionalText() != null && !named.text().equals(type.name())) {
      throw named.mistake("this cell is a " + type.name() + ", not a " + named.text());
    }
    String address = fields.apply("cellAddress").optionalText();
    String pinnedId = fields.apply("pinnedCellId").optionalText();
    if (pinnedId != null && !pinnedIds.add(pinnedId)) {
      throw fields.apply("pinnedCellId").mistake("another cell has the id " + pinnedId);
    }
    List<YamlValue> listed = fields.apply("cellChildren").items();
    if (type.child() == null && !listed.isEmpty()) {
      throw cell.mistake("a " + type.name() + " is a device, and has no children");
    }
    List<Layout.Hardware> children =
        listed.stream().map(child -> hardware(child, type.child())).toList();
    return cell.checked(() -> new Layout.Hardware(type, address, pinnedId, children));
  }

  private CellType chain(YamlValue named) {
    CellType type = types.get(named.text());
    if (type == null) {
      throw named.unknown("cell type", named.text(), definitions.keySet());
    }
    if (!type.holdsNodes()) {
      throw named.mistake(
          "neither " + type.name() + " nor a type inside it has 'isNodeLevel: true'");
    }
    chains.put(type.name(), type);
    return type;
  }

  private Layout.Tenant tenant(String name, YamlValue cluster) {
    Function<String, YamlValue> fields = cluster.fields("virtualCells", "pinnedCells");
    return new Layout.Tenant(
        name,
        fields.apply("virtualCells").items().stream().map(this::share).toList(),
        fields.apply("pinnedCells").items().stream().map(this::pinnedId).toList());
  }

  private Layout.Share share(YamlValue cells) {
    Function<String, YamlValue> fields = cells.fields("cellType", "cellNumber");
    YamlValue path = fields.apply("cellType");
    List<String> steps = List.of(path.text().split("\\.", -1));
    CellType chain = chains.get(steps.get(0));
    if (chain == null) {
      throw path.unknown("top type under physicalCells", steps.get(0), chains.keySet());
    }
    CellType type = chain;
    for (String step : steps.subList(1, steps.size())) {
      CellType child = type.child();
      if (child == null || !child.name().equals(step)) {
        throw path.unknown(
            "child type of " + type.name(),
            step,
            child == null ? List.of() : List.of(child.name()));
      }
      type = child;
    }
    return new Layout.Share(chain, type, fields.apply("cellNumber").count());
  }

  private String pinnedId(YamlValue cell) {
    YamlValue id = cell.fields("pinnedCellId").apply("pinnedCellId");
    if (!pinnedIds.contains(id.text())) {
      throw id.unknown("pinned cell", id.text(), pinnedIds);
    }
    return id.text();
  }
}
