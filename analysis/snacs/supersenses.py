"""The published SNACS hierarchies. A child is indented by one space, and `*` marks what is only a role."""

OUTLINE_OF_CIRCUMSTANCE = """\
Circumstance
 Temporal
  Time
   StartTime
   EndTime
  Frequency
  Duration
  Interval
 Locus
  Source
  Goal
 Path
  Direction
  Extent
 Means
 Manner
 Explanation
  Purpose
"""

OUTLINES = {
    "2.0": OUTLINE_OF_CIRCUMSTANCE
    + """\
Participant
 Causer
  Agent
   Co-Agent
 Theme
  Co-Theme
  Topic
 Stimulus*
 Experiencer*
 Originator*
 Recipient*
 Cost
 Beneficiary
 Instrument
Configuration
 Identity
 Species
 Gestalt
  Possessor
  Whole
 Characteristic
  Possession
  Part/Portion
   Stuff
 Accompanier
 InsteadOf
 ComparisonRef
 RateUnit
 Quantity
  Approximator
 SocialRel*
  OrgRole*
""",
    "2.6": OUTLINE_OF_CIRCUMSTANCE
    + """\
Participant
 Causer
 Force
  Agent
 Theme
  Topic
  Content
 Ancillary
 Stimulus*
 Experiencer*
 Originator*
 Recipient*
 Cost
 Beneficiary
 Instrument
Configuration
 Identity
 Species
 Gestalt
  Possessor
  Whole
  Org*
  QuantityItem
 Characteristic
  Possession
  PartPortion
   Stuff
  OrgMember*
  QuantityValue*
   Approximator
 Ensemble*
 ComparisonRef
 SetIteration
 SocialRel*
""",
}

_PART = ("A part of the thing described.", "a jug [with] two handles")
_RATE = ("The unit for each of which something holds, as in a rate.", "four euros [per] kilo")
_FORCE = ("Something without a will that brings an event about.", "The tent was flattened [by] the wind.")

MEANINGS = {
    "Circumstance": (
        "The occasion or setting of an event, if nothing narrower fits.",
        "We met [at] a wedding.",
    ),
    "Temporal": ("Groups the labels of time. Choose one of those below it.", "[at] noon, [for] an hour"),
    "Time": ("When something happens.", "The ferry leaves [at] noon."),
    "StartTime": ("When something begins.", "It has rained [since] Tuesday."),
    "EndTime": ("When something ends.", "The shop is open [until] six."),
    "Frequency": ("How often, or at what rate, something happens.", "The drum turns [at] 900 rpm."),
    "Duration": ("How long something lasts or takes.", "Simmer it [for] an hour."),
    "Interval": ("The time that lies between two moments.", "She moved here two years [ago]."),
    "Locus": ("The place, state or value at which something is.", "The keys are [in] the drawer."),
    "Source": ("The place, state or value at which a change begins.", "He took a plate [from] the shelf."),
    "Goal": ("The place, state or value at which a change ends.", "We cycled [to] the lake."),
    "Path": ("The ground covered on the way.", "They crept [through] the hedge."),
    "Direction": ("Which way something moves or faces.", "The geese flew [towards] the coast."),
    "Extent": ("How far something goes, in space or on a scale.", "Rents rose [by] a tenth."),
    "Means": ("An action by which a result is reached.", "She got in [by] picking the lock."),
    "Manner": ("The style in which something is done.", "He folded the map [with] care."),
    "Explanation": ("Why something happens or is so.", "The match was off [because of] the fog."),
    "Purpose": ("What someone means to achieve, or what a thing is for.", "I stopped [to] buy bread."),
    "Participant": ("Groups the parts played in an event. Choose one below it.", "[by] Ana, [for] Ben"),
    "Causer": ("Someone who makes another act.", "The dog was made to sit [by] its owner."),
    "Force": _FORCE,
    "Agent": ("Someone who does something on purpose.", "The wall was painted [by] my aunt."),
    "Co-Agent": ("A second actor, who acts with or against the first.", "I haggled [with] the driver."),
    "Theme": ("What is moved, changed or otherwise involved, without acting.", "Fill the pot [with] soil."),
    "Co-Theme": ("A second thing that is affected along with the first.", "Blend the oil [with] the yolks."),
    "Topic": ("What a message or a thought is about.", "a lecture [on] bees"),
    "Content": ("What is said or thought, as against its subject.", "He replied [with] a firm no."),
    "Ancillary": ("A second participant, who takes part beside another.", "I travelled [with] my cousin."),
    "Stimulus": ("What is perceived, or stirs a feeling.", "She is afraid [of] moths."),
    "Experiencer": ("Someone who perceives, feels or thinks.", "It tastes odd [to] me."),
    "Originator": ("Someone who gives, says or creates something.", "a letter [from] my landlord"),
    "Recipient": ("Someone who is given or told something.", "Pass the salt [to] Ravi."),
    "Cost": ("What is paid or asked in an exchange.", "I sold the bike [for] forty pounds."),
    "Beneficiary": ("Someone who is helped or harmed by an event.", "We baked a cake [for] Mia."),
    "Instrument": ("A thing that is used to do something.", "Open it [with] a coin."),
    "Configuration": ("Groups the static relations. Choose one below it.", "the lid [of] a jar, [my] coat"),
    "Identity": ("What something is, or counts as.", "She works [as] a pilot."),
    "Species": ("The category of which a kind or an instance is meant.", "a new sort [of] glue"),
    "Gestalt": ("The holder of a property or of something loosely associated.", "the depth [of] the well"),
    "Possessor": ("Someone who owns or holds a thing.", "Omar ['s] umbrella"),
    "Whole": ("The whole to which a part belongs.", "the spout [of] the kettle"),
    "Org": ("An organisation to which someone belongs.", "a nurse [at] the clinic"),
    "QuantityItem": ("What is counted or measured.", "three litres [of] milk"),
    "Characteristic": ("A property that something has.", "a wine [of] great age"),
    "Possession": ("What someone owns, wears or carries.", "the girl [with] the red kite"),
    "Part/Portion": _PART,
    "PartPortion": _PART,
    "Stuff": ("What something is made of, or consists of.", "a bridge [of] rope"),
    "OrgMember": ("A member of an organisation.", "a choir [with] thirty singers"),
    "QuantityValue": ("The amount that there is of something.", "a fine [of] ninety dollars"),
    "Quantity": ("What is counted or measured.", "three litres [of] milk"),
    "Approximator": ("Turns an amount into a range or a rough figure.", "It weighs [about] a ton."),
    "Accompanier": ("Someone or something that is together with another.", "soup [with] bread"),
    "Ensemble": ("A thing that forms a loose group with another.", "soup [with] bread"),
    "InsteadOf": ("What is replaced or passed over.", "Take the stairs [instead of] the lift."),
    "ComparisonRef": ("What something is compared or contrasted with.", "colder [than] yesterday"),
    "RateUnit": _RATE,
    "SetIteration": _RATE,
    "SocialRel": ("Someone to whom a person is related, or socially tied.", "a friend [of] my father"),
    "OrgRole": ("Either side of the tie between an organisation and a member.", "a nurse [at] the clinic"),
}
"""For each label, a definition and an example with its target in brackets."""

EARLIER_MEANINGS = {"2.0": {"Causer": _FORCE}}
