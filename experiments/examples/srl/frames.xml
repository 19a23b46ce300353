<?xml version="1.0" encoding="utf-8"?>
<!-- Rolesets written for this example, in PropBank's layout. They are not PropBank's own. -->
<frameset>
  <predicate lemma="break">
    <roleset id="break.01" name="come or take apart">
      <roles>
        <role n="0" descr="who does the damage"/>
        <role n="1" descr="what ends up broken"/>
        <role n="2" descr="the tool"/>
      </roles>
    </roleset>
    <roleset id="break.02" name="fail to keep a rule or promise">
      <roles>
        <role n="0" descr="who fails to keep it"/>
        <role n="1" descr="the rule or promise"/>
      </roles>
    </roleset>
  </predicate>
  <predicate lemma="leave">
    <roleset id="leave.01" name="go away from">
      <roles>
        <role n="0" descr="who or what goes"/>
        <role n="1" descr="the place that they go from"/>
      </roles>
    </roleset>
    <roleset id="leave.02" name="pass on to someone">
      <roles>
        <role n="0" descr="the giver"/>
        <role n="1" descr="what is passed on"/>
        <role n="2" descr="who gets it"/>
      </roles>
    </roleset>
  </predicate>
  <predicate lemma="melt">
    <roleset id="melt.01" name="turn liquid">
      <roles>
        <role n="0" descr="what supplies the heat"/>
        <role n="1" descr="what turns liquid"/>
      </roles>
    </roleset>
  </predicate>
</frameset>
