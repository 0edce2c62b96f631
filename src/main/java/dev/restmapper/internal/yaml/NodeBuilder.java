package dev.restmapper.internal.yaml;

import com.google.common.collect.Lists;
import dev.restmapper.internal.yaml.Node.Mapping;
import dev.restmapper.internal.yaml.Node.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.parser.Parser;

/**
 * Builds one document from a parser's events. The engine's own composer merges in another order
 * than kubectl, and limits neither the depth nor what aliases expand to.
 */
final class NodeBuilder {
  /** A node that an alias can name, with the measures that {@link Limits} need. */
  private record Anchored(Node node, long values, long characters, int height) {}

  private final Parser parser;
  private final ScannerInput input;
  private final Limits limits;
  private final Map<Anchor, Anchored> anchors = new HashMap<>();

  // These measure the document so far, as if each alias were written out.
  private long values;
  private long characters;
  private int deepest;

  NodeBuilder(Parser parser, ScannerInput input, Limits limits) {
    this.parser = parser;
    this.input = input;
    this.limits = limits;
  }

  /** Reads the next document, from its start to its end. */
  Node document() {
    parser.next();
    Node root = node(0);
    parser.next();
    return root;
  }

  private Node node(int depth) {
    NodeEvent event = (NodeEvent) parser.next();
    input.endValue();
    int line = input.line(event.getStartMark());
    if (event instanceof AliasEvent alias) {
      return alias(alias.getAlias(), line, depth);
    }
    if (event.getAnchor().isEmpty()) {
      return content(event, line, depth);
    }
    long valuesBefore = values;
    long charactersBefore = characters;
    int deepestBefore = deepest;
    deepest = depth;
    anchors.remove(event.getAnchor().get());
    Node node = content(event, line, depth);
    // If the name is given again inside the node, that later one counts.
    anchors.putIfAbsent(
        event.getAnchor().get(),
        new Anchored(node, values - valuesBefore, characters - charactersBefore, deepest - depth));
    Limits.checkAnchorCount(line, anchors.size());
    deepest = Math.max(deepest, deepestBefore);
    return node;
  }

  private Node alias(Anchor name, int line, int depth) {
    Anchored target = anchors.get(name);
    if (target == null) {
      throw new ParseFailure(
          line,
          "an alias has no anchor before it, or is inside the value that it names. Put quotes"
              + " around text that begins with *");
    }
    limits.addAlias(line, target.values(), target.characters());
    count(line, target.values(), target.characters(), depth + target.height());
    return target.node();
  }

  private void count(int line, long moreValues, long moreCharacters, int depth) {
    values += moreValues;
    characters += moreCharacters;
    deepest = Math.max(deepest, depth);
    Limits.checkDocument(line, values, depth);
  }

  private Node content(NodeEvent event, int line, int depth) {
    if (event instanceof ScalarEvent scalar) {
      String text = Dialect.restore(scalar);
      count(line, 1, text.length(), depth);
      if (scalar.getTag().isPresent()) {
        return Scalars.tagged(line, text, scalar.getTag().get());
      }
      return scalar.isPlain() ? Scalars.plain(line, text) : Scalars.quoted(line, text);
    }
    count(line, 1, 0, depth);
    Node node = event instanceof SequenceStartEvent ? sequence(line, depth) : mapping(line, depth);
    parser.next();
    return node;
  }

  private Sequence sequence(int line, int depth) {
    List<Node> elements = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      elements.add(node(depth + 1));
    }
    return new Sequence(line, elements);
  }

  /** Of two values for one key the later wins, whether it is written there or merged in. */
  private Mapping mapping(int line, int depth) {
    Map<String, Node> members = new LinkedHashMap<>(2);
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      boolean merges = isMergeKey(parser.peekEvent());
      String name = Scalars.name(node(depth + 1));
      Node value = node(depth + 1);
      if (merges) {
        merge(value, members);
      } else {
        members.put(name, value);
      }
    }
    return new Mapping(line, members);
  }

  private static boolean isMergeKey(Event event) {
    return event instanceof ScalarEvent key
        && key.getValue().equals("<<")
        && key.getTag().map((Scalars.STANDARD_TAG + "merge")::equals).orElse(key.isPlain());
  }

  /** In a list of objects to merge, the first wins. */
  private static void merge(Node value, Map<String, Node> members) {
    List<Node> sources = value instanceof Sequence list ? list.elements() : List.of(value);
    for (Node source : Lists.reverse(sources)) {
      if (!(source instanceof Mapping mapping)) {
        throw new ParseFailure(value.line(), "the merge key << needs an object, or a list of them");
      }
      members.putAll(mapping.members());
    }
  }
}
