package io.weft.rm.scheduler.fair;

import io.weft.common.config.Settings;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueueChange;
import io.weft.rm.scheduler.policy.QueueFileRules;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The contents of fair-scheduler.xml, with administrators' changes, not yet interpreted. */
final class AllocationFile {
  /** A queue as it is written. */
  static final class Declared {
    final String path;
    final AllocationSection settings;
    final Map<String, Declared> children = new LinkedHashMap<>();
    private boolean markedAsParent;

    private Declared(String path, AllocationSection settings) {
      this.path = path;
      this.settings = settings;
    }

    boolean isParent() {
      return markedAsParent || !children.isEmpty();
    }
  }

  private static final Set<String> CHANGEABLE =
      Set.of(
          "weight",
          "minResources",
          "maxResources",
          "maxRunningApps",
          "maxAMShare",
          "rightSize",
          "schedulingPolicy",
          "state",
          "aclSubmitApps",
          "aclAdministerApps");

  private final String name;
  final AllocationSection defaults;
  final Declared root;
  final Map<String, AllocationSection> users = new LinkedHashMap<>();
  final List<XmlElement> placementRules = new ArrayList<>();
  private final PolicyInput input;

  private AllocationFile(String name, PolicyInput input) {
    this.name = name;
    this.input = input;
    this.defaults = new AllocationSection("", name, input);
    this.root = new Declared(QueuePaths.ROOT, new AllocationSection(" of queue root", name, input));
  }

  static AllocationFile read(PolicyInput input) {
    Settings settings = input.settings();
    Optional<Path> path =
        places(settings).stream().filter(each -> document(each, input).isPresent()).findFirst();
    AllocationFile file = new AllocationFile(path.map(Path::toString).orElse("no file"), input);
    Optional<XmlElement> document = path.flatMap(each -> document(each, input));
    if (document.isPresent()) {
      file.readDocument(document.get());
    } else if (!settings.get(FairKeys.FILE).equals(FairKeys.FILE.defaultValue())) {
      input.error(
          "%s is '%s', which does not exist."
              .formatted(FairKeys.FILE.name(), settings.get(FairKeys.FILE)));
    }
    input.changes().forEach(file::apply);
    return file;
  }

  /** A folder that was copied from another machine has the file in it, under the same name. */
  private static List<Path> places(Settings settings) {
    Path named = Path.of(settings.get(FairKeys.FILE).replaceFirst("^file:(//)?", ""));
    Path inFolder = named.isAbsolute() ? Path.of(named.toFile().getName()) : named;
    return Stream.concat(
            Stream.of(named).filter(Path::isAbsolute),
            settings.folder().map(folder -> folder.resolve(inFolder)).stream())
        .toList();
  }

  private static Optional<XmlElement> document(Path path, PolicyInput input) {
    return input.file(path, XmlElement.class, XmlIncludes::read);
  }

  private void readDocument(XmlElement document) {
    if (!document.name().equals("allocations")) {
      input.error("%s must start with <allocations>, not <%s>.".formatted(name, document.name()));
      return;
    }
    for (XmlElement element : document.children()) {
      switch (element.name()) {
        case "user" -> element.children().forEach(user(element.attribute("name"))::put);
        case "queuePlacementPolicy" -> placementRules.addAll(element.children());
        default -> {
          if (isQueue(element) && element.attribute("name").equalsIgnoreCase(QueuePaths.ROOT)) {
            readQueue(element, root);
          } else {
            readInto(root, defaults, element);
          }
        }
      }
    }
  }

  private void readQueue(XmlElement element, Declared queue) {
    queue.markedAsParent |= element.attribute("type").equalsIgnoreCase("parent");
    element.children().forEach(child -> readInto(queue, queue.settings, child));
  }

  private void readInto(Declared parent, AllocationSection section, XmlElement element) {
    if (isQueue(element)) {
      child(parent, element.attribute("name")).ifPresent(queue -> readQueue(element, queue));
    } else {
      section.put(element);
    }
  }

  private static boolean isQueue(XmlElement element) {
    return element.name().equals("queue") || element.name().equals("pool");
  }

  private AllocationSection user(String user) {
    return users.computeIfAbsent(
        user, key -> new AllocationSection(" of user " + user, name, input));
  }

  private Optional<Declared> child(Declared parent, String childName) {
    String path = QueuePaths.child(parent.path, childName);
    if (!QueuePaths.isValidName(childName) || QueuePaths.isTooDeep(path)) {
      input.error(
          "<queue name=\"%s\"> in %s (%s) needs a name with no dot or space, at most %d levels deep."
              .formatted(childName, parent.path, name, QueuePaths.MAX_DEPTH));
      return Optional.empty();
    }
    return Optional.of(
        parent.children.computeIfAbsent(
            childName,
            key -> new Declared(path, new AllocationSection(" of queue " + path, name, input))));
  }

  private Optional<Declared> find(String path) {
    return path.contains(".")
        ? find(QueuePaths.parent(path)).map(parent -> parent.children.get(QueuePaths.name(path)))
        : Optional.of(root).filter(queue -> queue.path.equals(path));
  }

  private void apply(QueueChange change) {
    Optional<Declared> parent = find(QueuePaths.parent(change.path()));
    String childName = QueuePaths.name(change.path());
    Optional<Declared> queue =
        change.kind() == QueueChange.Kind.ADD
            ? parent.flatMap(each -> child(each, childName))
            : find(change.path());
    if (!QueueFileRules.applies(change, queue.isPresent(), CHANGEABLE, input)) {
      return;
    }
    change.properties().forEach(queue.orElseThrow().settings::change);
    if (change.kind() == QueueChange.Kind.REMOVE) {
      parent.ifPresent(each -> each.children.remove(childName));
    }
  }
}
