package dev.restmapper.apply;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupKind;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Where a set may have members, in the form of Kubernetes' ApplySet (KEP-3659). This is stored
 * data: every later release has to read it.
 *
 * @param home the parent's namespace, which is always covered; empty if it has none
 * @param namespaces the other namespaces
 */
record SetRecord(String home, Set<GroupKind> kinds, Set<String> namespaces) {
  static final String TOOL = "restmapper";

  private static final String PREFIX = "applyset.kubernetes.io/";
  static final String ID = PREFIX + "id";
  static final String PART_OF = PREFIX + "part-of";
  static final String TOOLING = PREFIX + "tooling";
  private static final String KINDS = PREFIX + "contains-group-kinds";
  private static final String NAMESPACES = PREFIX + "additional-namespaces";

  /** The release that began to write this form. A reader ignores it. */
  private static final String FORM_VERSION = "v0.3.0";

  private static final Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();

  SetRecord {
    kinds = ImmutableSortedSet.copyOf(comparing(GroupKind::toString), kinds);
    namespaces = ImmutableSortedSet.copyOf(Sets.difference(namespaces, ImmutableSet.of(home, "")));
  }

  static String idOf(ObjectRef parent) {
    String name =
        String.join(
            ".", parent.name(), parent.namespace(), parent.kind().kind(), parent.kind().group());
    byte[] hash = Hashing.sha256().hashString(name, UTF_8).asBytes();
    return "applyset-" + BaseEncoding.base64Url().omitPadding().encode(hash) + "-v1";
  }

  /** The name of the tool whose parent this is, or an empty one. */
  static String toolOf(Stored parent) {
    return parent.annotation(TOOLING).replaceFirst("/[^/]*$", "");
  }

  static SetRecord empty(String home) {
    return new SetRecord(home, Set.of(), Set.of());
  }

  /** Throws {@link IllegalArgumentException} if somebody has mistyped an annotation. */
  static SetRecord of(Stored parent) {
    return new SetRecord(
        parent.ref().namespace(),
        read(parent, KINDS, SetRecord::parseKind),
        read(parent, NAMESPACES, SetRecord::parseNamespace));
  }

  private static <T> Set<T> read(Stored parent, String key, Function<String, T> parse) {
    try {
      return COMMAS.splitToStream(parent.annotation(key)).map(parse).collect(toSet());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "its annotation " + key + " is malformed. " + e.getMessage(), e);
    }
  }

  private static GroupKind parseKind(String text) {
    checkArgument(
        text.matches("[^\\s/]+"), "\"%s\" is not of the form Kind.group", Text.oneLine(text));
    List<String> parts = Splitter.on('.').limit(2).splitToList(text);
    return KindNames.check(new GroupKind(parts.size() == 2 ? parts.get(1) : "", parts.get(0)));
  }

  private static String parseNamespace(String text) {
    checkArgument(Selection.isNamespace(text), "\"%s\" is no namespace", Text.oneLine(text));
    return text;
  }

  /** The label and the annotations of a parent that has this record. */
  JsonObject toMetadata(String id) {
    return JsonObject.EMPTY
        .with("labels", Map.of(ID, id))
        .with(
            "annotations",
            ImmutableMap.of(
                TOOLING, TOOL + "/" + FORM_VERSION,
                KINDS, Joiner.on(',').join(kinds),
                NAMESPACES, Joiner.on(',').join(namespaces)));
  }

  /** Each kind in each namespace and in none, because the record does not say what scope it has. */
  List<Place> places() {
    Set<String> all = ImmutableSet.<String>builder().add("", home).addAll(namespaces).build();
    return kinds.stream()
        .flatMap(kind -> all.stream().map(namespace -> new Place(kind, namespace)))
        .toList();
  }

  boolean covers(Place place) {
    String namespace = place.namespace();
    return kinds.contains(place.kind())
        && (namespace.isEmpty() || namespace.equals(home) || namespaces.contains(namespace));
  }

  SetRecord plus(Collection<Place> places) {
    return new SetRecord(
        home,
        Sets.union(kinds, places.stream().map(Place::kind).collect(toSet())),
        Sets.union(namespaces, places.stream().map(Place::namespace).collect(toSet())));
  }

  SetRecord minus(SetRecord other) {
    return new SetRecord(
        home, Sets.difference(kinds, other.kinds), Sets.difference(namespaces, other.namespaces));
  }
}
