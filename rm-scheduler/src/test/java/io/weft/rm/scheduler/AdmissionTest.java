package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  private static final String TWO_QUEUES = "root.queues=a,b root.a.capacity=50 root.b.capacity=50 ";

  @Test
  void oneApplicationMasterStartsEvenAboveTheLimitAndTheOthersNameIt() {
    Rig rig = new Rig(capacity("maximum-am-resource-percent=0.1")).nodes(1, 8);
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      jobs.add(rig.submit("ann", "", gib(2)).wants(1, gib(1), 10));
    }
    rig.settle();
    assertThat(jobs).extracting(job -> job.held.size()).containsExactly(2, 0, 0);
    assertThat(jobs.get(2).why())
        .contains(
            "limit for ApplicationMasters (10% of the queue): they hold 2 GiB of 819 MiB, and this one needs 2 GiB");
    rig.runSeconds(31);
    assertThat(jobs).allMatch(job -> job.finished);
  }

  @Test
  void aUserAtTheirLimitForApplicationMastersIsToldSoAndLetsOthersPass() {
    Rig rig = new Rig(capacity(TWO_QUEUES + "maximum-am-resource-percent=0.4")).nodes(1, 10);
    List<Job> ofAnn = Stream.generate(() -> rig.submit("ann", "a", gib(1))).limit(4).toList();
    Job ofBob = rig.submit("bob", "a", gib(1));
    rig.settle();
    assertThat(ofBob.held).hasSize(1);
    assertThat(ofAnn.get(2).why())
        .contains(
            "user ann is at their limit for ApplicationMasters in queue root.a (their part of 40% of its capacity): theirs take 2 of 2 GiB, and this one needs 1 GiB; held by application_1_0001");

    ofAnn.get(0).finish();
    rig.settle();
    assertThat(ofAnn).extracting(job -> job.held.size()).containsExactly(0, 1, 1, 0);
  }

  @Test
  void aUsersLimitForApplicationMastersRisesAsOthersStopAsking() {
    Rig rig = new Rig(capacity("minimum-user-limit-percent=10")).nodes(1, 8);
    List<Job> rivals =
        Stream.of("bob", "cy", "di")
            .map(user -> rig.submit(user, "").wantsOnHost(1, gib(1), "absent", true, 1))
            .toList();
    List<Job> ofAnn = Stream.generate(() -> rig.submit("ann", "", gib(1))).limit(3).toList();
    rig.runSeconds(1);
    assertThat(ofAnn).extracting(job -> job.held.size()).containsExactly(1, 0, 0);

    rivals.forEach(rival -> rig.scheduler.clearAsks(rival.id));
    rig.runSeconds(1);
    assertThat(ofAnn).allMatch(job -> job.held.size() == 1);
  }

  @Test
  void refusesAQueueThatCanHoldNothingEvenBeforeAnyNodeRegisters() {
    Rig rig =
        new Rig(fair("<queue name='closed'><maxResources>0 mb,0 vcores</maxResources></queue>"));
    assertThatThrownBy(() -> rig.submit("ann", "closed", gib(1)))
        .hasMessageContaining("it needs 1 GiB, but the maximum of queue root.closed is 0 MiB");
  }

  @Test
  void waitsForTheFirstNodeAndSaysSo() {
    Rig rig = new Rig(capacity(""));
    Job job = rig.submit("ann", "", gib(1));
    rig.runSeconds(600);
    assertThat(job.why()).contains("no node has registered yet");
    rig.nodes(1, 2).settle();
    assertThat(job.held).hasSize(1);
  }

  @Test
  void refusesAtOnceWhatCanNeverBeMetWithTheLimitAndBothNumbers() {
    Rig rig =
        new Rig(
                capacity(
                    TWO_QUEUES
                        + """
                        yarn.scheduler.maximum-allocation-mb=16384 root.a.maximum-capacity=25
                        root.b.maximum-allocation-mb=2048 root.b.accessible-node-labels=ssd
                        """))
            .nodes(2, 8);
    Job inA = rig.submit("ann", "a");
    Job inB = rig.submit("ann", "b");
    assertThatThrownBy(() -> inA.wants(1, gib(20)))
        .hasMessageContaining("needs 20 GiB, but the cluster's maximum-allocation is 16 GiB");
    assertThatThrownBy(() -> inA.wants(1, gib(9)))
        .hasMessageContaining("needs 9 GiB, but the largest node has 8 GiB");
    assertThatThrownBy(() -> inA.wants(1, gib(5)))
        .hasMessageContaining("needs 5 GiB, but the maximum of queue root.a is 4 GiB");
    assertThatThrownBy(() -> inB.wants(1, gib(3)))
        .hasMessageContaining("needs 3 GiB, but the largest container in queue root.b is 2 GiB");
    assertThatThrownBy(() -> inB.wantsGang(9, gib(2), 1))
        .hasMessageContaining("9 containers of 2 GiB, 1 vcore at once, but the nodes hold only 8");
    assertThatThrownBy(() -> inA.wants(1, gib(1).with("licence", 1)))
        .hasMessageContaining("needs 1 licence, but the largest node has 0 licence");
    assertThatThrownBy(() -> inA.wantsLabelled(1, gib(1), "x"))
        .hasMessageContaining("no node has the label 'x'");
    assertThatThrownBy(() -> inB.wantsLabelled(1, gib(1), "x"))
        .hasMessageContaining("queue root.b may not use nodes labelled 'x'");
    assertThatThrownBy(() -> inA.wants(-1, gib(1))).hasMessageContaining("negative");
    assertThatThrownBy(() -> inA.wants(1, Resources.of(Long.MAX_VALUE, 1)))
        .hasMessageContaining("maximum-allocation");
    assertThat(inA.why()).isEmpty();
  }

  @Test
  void refusesATaskThatCannotFitBesideItsOwnApplicationMaster() {
    Rig rig = new Rig(capacity("")).nodes(1, 2);
    rig.submit("ann", "", gib(1)).wants(1, gib(1.5));
    rig.settle();
    assertThat(rig.refusals)
        .singleElement()
        .asString()
        .contains(
            "needs 1.5 GiB, but beside its ApplicationMaster the only node large enough has 1 GiB");
  }

  @Test
  void refusesAWaitingAskOnlyOnceItsNodeHasStayedAway() {
    Rig rig = new Rig(capacity("")).nodes(1, 2);
    NodeId large = rig.node("/rack0", "", gib(8));
    rig.submit("ann", "").wants(1, gib(8));
    rig.scheduler.removeNode(large);
    rig.runSeconds(59);
    assertThat(rig.refusals).isEmpty();
    rig.runSeconds(2);
    assertThat(rig.refusals).singleElement().asString().contains("the largest node has 2 GiB");
  }

  @Test
  void afterARestartTheFirstSmallNodeDoesNotMakeAsksImpossible() {
    Rig rig = new Rig(capacity(""));
    Job job = rig.readmit("ann", "root.default");
    rig.nodes(1, 2);
    job.wants(1, gib(8));
    rig.nodes(1, 8).settle();
    assertThat(job.running()).hasSize(1);
  }

  @Test
  void aUserLimitThatTheApplicationMasterFillsStillLetsTheJobMove() {
    Rig rig = new Rig(capacity("root.queues=a,b root.a.capacity=5 root.b.capacity=95")).nodes(1, 8);
    Job job = rig.submit("ann", "a", gib(1)).wants(3, gib(1), 1);
    rig.runSeconds(4);
    assertThat(job.finished).isTrue();
  }

  @Test
  void applicationMastersThatLeaveNoRoomForAnyTaskDoNotWedgeTheCluster() {
    Rig rig = new Rig(capacity("")).nodes(2, 2);
    Job older = rig.submit("ann", "", gib(1)).wants(1, gib(2), 1);
    Job younger = rig.submit("bob", "", gib(1)).wants(1, gib(2), 1);
    rig.runSeconds(20);
    assertThat(List.of(older, younger)).allMatch(job -> job.finished);
    assertThat(rig.preempted)
        .extracting(each -> each.container().application())
        .containsExactly(younger.id);
  }

  @Test
  void launchersThatFillAQueueAreNamedAndInTheirOwnQueueAllFinish() {
    Rig rig =
        new Rig(capacity(TWO_QUEUES + "maximum-am-resource-percent=1 root.a.maximum-capacity=50"))
            .nodes(1, 4);
    List<Job> launchers = List.of(rig.submit("ann", "a", gib(1)), rig.submit("bob", "a", gib(1)));
    Job stalled = rig.submit("ann", "a", gib(1)).wants(1, gib(1), 1);
    rig.runSeconds(60);
    assertThat(stalled.why())
        .contains("held by application_1_0001 of ann, application_1_0002 of bob");

    rig.scheduler.move(stalled.id, "b", User.named("ann"));
    rig.runSeconds(2);
    assertThat(stalled.finished).isTrue();
    assertThat(launchers).allMatch(launcher -> launcher.held.size() == 1);
  }

  @Test
  void holdsApplicationsPastTheRunningLimitsOfQueueAndUser() {
    Rig rig =
        new Rig(
                fair(
                    "<queue name='a'><maxRunningApps>2</maxRunningApps></queue><userMaxAppsDefault>1</userMaxAppsDefault>"))
            .nodes(1, 8);
    Job first = rig.submit("ann", "a").wants(1, gib(1));
    Job sameUser = rig.submit("ann", "a").wants(1, gib(1));
    rig.submit("bob", "a").wants(1, gib(1));
    Job third = rig.submit("cy", "a").wants(1, gib(1));
    rig.settle();
    assertThat(sameUser.why()).contains("user ann is at its limit of running applications, 1 of 1");
    assertThat(third.why())
        .contains("queue root.a is at its limit of running applications, 2 of 2");
    first.finish();
    rig.settle();
    assertThat(sameUser.running()).as("the older goes first").hasSize(1);
    assertThat(third.running()).isEmpty();
  }

  @Test
  void refusesApplicationsPastTheLimitsOfQueueAndUser() {
    Rig rig =
        new Rig(
            capacity(
                TWO_QUEUES + "root.a.maximum-applications=2 root.a.minimum-user-limit-percent=50"));
    rig.submit("ann", "a");
    assertThatThrownBy(() -> rig.submit("ann", "a"))
        .hasMessageContaining("User ann is at their limit of applications in queue root.a, 1 of 1");
    rig.submit("bob", "a");
    assertThatThrownBy(() -> rig.submit("cy", "a"))
        .hasMessageContaining("maximum-applications, 2 of 2");
  }

  @Test
  void endsAnApplicationAtItsQueuesLifetime() {
    Rig rig = new Rig(capacity("root.maximum-application-lifetime=30")).nodes(1, 8);
    Job job = rig.submit("ann", "", gib(1));
    rig.runSeconds(29);
    assertThat(job.finished).isFalse();
    rig.runSeconds(2);
    assertThat(rig.refusals)
        .containsExactly("It outlived the 30 s that queue root.default allows an application.");
  }

  @Test
  void rightSizesApplyInAFairQueueAndThoseMadeBelowIt() {
    Rig rig = new Rig(fair("<queue name='etl' type='parent'><rightSize>true</rightSize></queue>"));

    assertThat(rig.scheduler.appliesRightSizes(rig.submit("ann", "etl.nightly").id)).isTrue();
    assertThat(rig.scheduler.appliesRightSizes(rig.submit("ann", "other").id)).isFalse();
  }

  @Test
  void aclsAdmitListedUsersAndGroupsAndReachDown() {
    Rig rig =
        new Rig(
            capacity(
                TWO_QUEUES
                    + """
                    root.acl_submit_applications=~ root.a.queues=x root.a.x.capacity=100
                    root.a.acl_submit_applications=ann~staff root.a.acl_administer_queue=boss
                    """));
    for (User user :
        List.of(User.named("ann"), User.named("bob", "users", "staff"), User.named("boss"))) {
      assertThat(rig.submit(user, "x", Resources.NONE).queue).isEqualTo("root.a.x");
    }
    assertThatThrownBy(() -> rig.submit("staff", "x"))
        .hasMessageContaining("may not submit to queue root.a.x");
    assertThatThrownBy(() -> rig.submit("boss", "b")).hasMessageContaining("may not submit");
    assertThat(rig.scheduler.mayAdminister(User.named("boss"), "root.a.x")).isTrue();
    assertThat(rig.scheduler.mayAdminister(User.named("boss"), "root")).isFalse();
    assertThat(rig.scheduler.mayAdminister(User.named("ann"), "root.a.x")).isFalse();
  }

  @Test
  void aStarMakesEveryoneAnAdministratorOnlyIfAclsAreEnabled() {
    String star = "root.default.acl_administer_queue=* ";
    User stranger = User.named("eve");
    assertThat(new Rig(capacity("")).scheduler.mayAdminister(stranger, "root.default")).isFalse();
    assertThat(new Rig(capacity(star)).scheduler.mayAdminister(stranger, "root.default")).isFalse();
    assertThat(
            new Rig(capacity(star + "yarn.acl.enable=true"))
                .scheduler.mayAdminister(stranger, "root.default"))
        .isTrue();
  }

  @Test
  void namesTheLeavesWhenAQueueIsUnknownAParentOrAmbiguous() {
    Rig rig =
        new Rig(
            capacity(
                TWO_QUEUES
                    + "root.a.queues=x root.b.queues=x root.a.x.capacity=100 root.b.x.capacity=100"));
    assertThatThrownBy(() -> rig.submit("ann", ""))
        .hasMessage("There is no queue default. Name one such as root.a.x, root.b.x.");
    assertThatThrownBy(() -> rig.submit("ann", "a"))
        .hasMessageStartingWith("Queue root.a is a parent");
    assertThatThrownBy(() -> rig.submit("ann", "x"))
        .hasMessageStartingWith("Several queues are named x");
    assertThat(rig.submit("ann", "b.x").queue).isEqualTo("root.b.x");
  }

  @Test
  void mappingsPlaceByUserAndGroupAndMakeQueuesThatGoWithTheirApplications() {
    Rig rig =
        new Rig(
                capacity(
                    TWO_QUEUES
                        + """
                        root.b.auto-create-child-queue.enabled=true root.b.leaf-queue-template.capacity=50
                        queue-mappings=g:ops:a,u:%user:b.%user
                        """))
            .nodes(1, 8);
    assertThat(rig.submit(User.named("ann", "users", "ops"), "", Resources.NONE).queue)
        .isEqualTo("root.a");
    assertThat(rig.submit("bob", "a").queue).as("a named queue wins").isEqualTo("root.a");
    Job job = rig.submit("j.doe", "default").wants(9, gib(1));
    rig.settle();
    assertThat(job.queue).isEqualTo("root.b.j_dot_doe");
    assertThat(job.running()).hasSize(2);
    job.finish();
    assertThat(rig.queuePaths()).containsExactly("root", "root.a", "root.b");
  }

  @Test
  void jsonMappingsAndTemplatesMakeTwoLevelsOfWeightedQueues() {
    Rig rig =
        new Rig(
                capacity(
                    """
                    root.auto-queue-creation-v2.enabled=true root.auto-queue-creation-v2.max-queues=1
                    root.*.auto-queue-creation-v2.leaf-template.maximum-capacity=25 mapping-rule-format=json
                    mapping-rule-json={"rules":[{"type":"user","matches":"eve","policy":"reject"},\
                    {"type":"user","matches":"*","policy":"primaryGroupUser"}]}
                    """))
            .nodes(1, 8);
    Job job = rig.submit(User.named("ann", "staff"), "", Resources.NONE).wants(9, gib(1));
    rig.settle();
    assertThat(job.queue).isEqualTo("root.staff.ann");
    assertThat(job.running()).hasSize(2);
    assertThatThrownBy(() -> rig.submit("eve", "")).hasMessageContaining("Queue mapping 1 rejects");
    assertThatThrownBy(() -> rig.submit(User.named("bob", "ops"), "", Resources.NONE))
        .hasMessageContaining("root may have 1 queues");
    assertThat(rig.queuePaths()).containsExactly("root", "root.staff", "root.staff.ann");
  }

  @Test
  void fairPlacementRulesApplyInOrder() {
    Rig rig =
        new Rig(
            fair(
                """
                <queue name='etl'/><queue name='ops'/><queue name='staff' type='parent'/>
                <queuePlacementPolicy>
                  <rule name='specified' create='false'/>
                  <rule name='nestedUserQueue'><rule name='primaryGroup' create='false'/></rule>
                  <rule name='secondaryGroupExistingQueue' create='false'/>
                  <rule name='reject'/>
                </queuePlacementPolicy>
                """));
    assertThat(rig.submit("ann", "etl").queue).isEqualTo("root.etl");
    assertThat(rig.submit(User.named("ann", "staff"), "nope", Resources.NONE).queue)
        .isEqualTo("root.staff.ann");
    assertThat(rig.submit(User.named("bob", "users", "ops"), "", Resources.NONE).queue)
        .isEqualTo("root.ops");
    assertThatThrownBy(() -> rig.submit("eve", "nope"))
        .hasMessageContaining("No placement rule has a queue for user eve");
  }
}
