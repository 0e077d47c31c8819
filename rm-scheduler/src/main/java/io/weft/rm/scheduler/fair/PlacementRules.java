package io.weft.rm.scheduler.fair;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.rm.scheduler.policy.Placement;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Places an application by the first rule that yields a leaf. */
record PlacementRules(List<Rule> rules) implements Placement {
  enum Kind {
    SPECIFIED("specified"),
    USER("user"),
    NESTED_USER("nestedUserQueue"),
    PRIMARY_GROUP("primaryGroup"),
    SECONDARY_GROUP("secondaryGroupExistingQueue"),
    DEFAULT("default"),
    REJECT("reject");

    private final String written;

    Kind(String written) {
      this.written = written;
    }
  }

  /**
   * One {@code <rule>}.
   *
   * @param queue where the default rule places
   * @param parent the nested rule, which names the parent of this rule's queue
   */
  record Rule(Kind kind, boolean create, String queue, Optional<Rule> parent) {
    static Rule of(Kind kind, boolean create) {
      return new Rule(kind, create, QueuePaths.DEFAULT, Optional.empty());
    }

    /** The queue that it names, if that exists or the rule may create it. */
    Optional<String> path(Applicant applicant, Directory queues) {
      Optional<String> under =
          parent.isEmpty()
              ? Optional.of(QueuePaths.ROOT)
              : parent.get().path(applicant, queues).filter(path -> !queues.isLeaf(path));
      return under
          .flatMap(top -> pathUnder(top, applicant, queues))
          .filter(path -> create || queues.exists(path));
    }

    private Optional<String> pathUnder(String top, Applicant applicant, Directory queues) {
      List<String> groupQueues =
          applicant.groups().stream()
              .map(group -> QueuePaths.child(top, QueuePaths.nameFor(group)))
              .toList();
      return switch (kind) {
        case SPECIFIED ->
            Optional.of(QueuePaths.rooted(applicant.queue()))
                .filter(path -> applicant.namesQueue());
        case USER, NESTED_USER ->
            Optional.of(QueuePaths.child(top, QueuePaths.nameFor(applicant.user())));
        case PRIMARY_GROUP -> groupQueues.stream().findFirst();
        case SECONDARY_GROUP -> groupQueues.stream().skip(1).filter(queues::exists).findFirst();
        case DEFAULT -> Optional.of(queue);
        case REJECT -> Optional.empty();
      };
    }

    boolean usesGroups() {
      return kind == Kind.PRIMARY_GROUP
          || kind == Kind.SECONDARY_GROUP
          || parent.filter(Rule::usesGroups).isPresent();
    }
  }

  static PlacementRules read(AllocationFile file, PolicyInput input) {
    List<Rule> rules = new ArrayList<>();
    file.placementRules.forEach(element -> rule(element, input).ifPresent(rules::add));
    if (!rules.isEmpty()) {
      return new PlacementRules(rules);
    }
    boolean create = input.settings().get(FairKeys.ALLOW_UNDECLARED);
    rules.add(Rule.of(Kind.SPECIFIED, create));
    if (input.settings().get(FairKeys.USER_AS_DEFAULT_QUEUE)) {
      rules.add(Rule.of(Kind.USER, create));
    }
    rules.add(Rule.of(Kind.DEFAULT, true));
    return new PlacementRules(rules);
  }

  private static Optional<Rule> rule(XmlElement element, PolicyInput input) {
    String name = element.attribute("name");
    String create = element.attribute("create");
    Optional<Kind> kind =
        Arrays.stream(Kind.values())
            .filter(each -> each.written.equalsIgnoreCase(name))
            .findFirst();
    String where = "<rule name=\"%s\"> (%s)".formatted(name, element.file());
    if (kind.isEmpty()) {
      String known =
          Arrays.stream(Kind.values()).map(each -> each.written).collect(Collectors.joining(", "));
      input.error(where + " must be one of " + known + ".");
    } else if (!create.matches("(?i)|true|false")) {
      input.error(where + " has create=\"" + create + "\", which must be true or false.");
    } else if (kind.get() == Kind.NESTED_USER && element.children().isEmpty()) {
      input.error(where + " needs a rule inside it, to name the parent queue.");
    }
    String queue = element.attribute("queue");
    Optional<Rule> parent =
        element.children().stream().findFirst().flatMap(nested -> rule(nested, input));
    return kind.map(
        each ->
            new Rule(
                each,
                !create.equalsIgnoreCase("false"),
                queue.isEmpty() ? QueuePaths.DEFAULT : QueuePaths.rooted(queue),
                parent));
  }

  boolean usesGroups() {
    return rules.stream().anyMatch(Rule::usesGroups);
  }

  @Override
  public String place(Applicant applicant, Directory queues) {
    for (Rule rule : rules) {
      if (rule.kind() == Kind.REJECT) {
        break;
      }
      // A queue that the user named and cannot have is an error, not a reason to go elsewhere.
      Optional<String> path =
          rule.path(applicant, queues)
              .filter(
                  each ->
                      rule.kind() == Kind.SPECIFIED
                          || queues.isLeaf(each)
                          || queues.canCreate(each));
      if (path.isPresent()) {
        return path.get();
      }
    }
    String asked =
        applicant.namesQueue() ? "asked for queue " + applicant.queue() : "named no queue";
    throw new WeftException(
        ErrorCode.ACCESS_DENIED,
        "No placement rule has a queue for user %s, who %s.".formatted(applicant.user(), asked));
  }
}
