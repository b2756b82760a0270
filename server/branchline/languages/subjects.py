"""What generated programs are about: words by role, for the writers of every language.

A word is lower-case ASCII with underscores, has one role in its subject, and is no keyword or built-in
name of Python. A text holds only letters, digits and spaces, so it needs no escape in any language.
"""

from __future__ import annotations

from typing import NamedTuple


class Subject(NamedTuple):
    name: str
    records: tuple[str, ...]
    """Things with fields, in the singular. Each takes a plain -s."""
    counts: tuple[str, ...]
    """Whole numbers."""
    amounts: tuple[str, ...]
    """Numbers with a fraction."""
    labels: tuple[str, ...]
    """Strings."""
    flags: tuple[str, ...]
    """Truth values."""
    verbs: tuple[str, ...]
    """What a procedure does to a record."""
    texts: tuple[str, ...]
    """Values for labels."""
    faults: tuple[str, ...]
    """Messages for what can go wrong."""
    samples: dict[str, tuple[str, ...]]
    """For each label, four values that suit it."""


def _subject(name: str, *words: str, texts: str, samples: str, faults: str) -> Subject:
    records, counts, amounts, labels, flags, verbs = (tuple(role.split()) for role in words)
    general, messages = tuple(texts.split(", ")), tuple(faults.split(", "))
    suited = {label: tuple(values.split("/")) for label, values in zip(labels, samples.split(", "))}
    return Subject(name, records, counts, amounts, labels, flags, verbs, general, messages, suited)


SUBJECTS = (
    _subject(
        "orders",
        "purchase basket invoice refund coupon shipment",
        "quantity units backlog returns boxes reserved picked pending",
        "price subtotal discount tax postage deposit margin surcharge",
        "customer product channel region currency carrier",
        "paid urgent shipped in_stock taxable gift",
        "confirm pack bill dispatch reprice cancel",
        texts="web shop, desk lamp, north, express, notebook, retail, gift card, wholesale",
        samples="Ada Park/Li Wei/Omar Haddad/Eva Novak, desk lamp/notebook/kettle/backpack, "
        "web/phone/retail/wholesale, north/south/east/west, "
        "EUR/USD/NOK/JPY, post/courier/freight/pickup",
        faults="out of stock, payment declined, unknown product, basket is empty",
    ),
    _subject(
        "readings",
        "sensor reading probe sample gauge alarm",
        "samples_taken spikes dropouts interval retries ticks faults_seen channels",
        "temperature pressure humidity voltage drift baseline peak tolerance",
        "site device unit_name vendor firmware quality",
        "calibrated online stale overheated stable muted",
        "calibrate smooth poll rescale inspect average",
        texts="boiler room, roof, celsius, intake, cold store, pump 2, outlet, basement",
        samples="roof/basement/boiler room/cold store, pump 2/fan 1/valve 7/chiller, "
        "celsius/kelvin/pascal/volt, Acme/Norsk/Delta/Orion, "
        "v1/v2/v3/beta, good/fair/noisy/suspect",
        faults="sensor offline, reading out of range, probe not calibrated, no samples",
    ),
    _subject(
        "accounts",
        "account transfer statement loan payment ledger",
        "deposits withdrawals days_overdue term_months postings cheques reminders holders",
        "balance interest fee credit_limit principal overdraft rate instalment",
        "holder branch account_type currency reference payee",
        "frozen overdrawn verified joint dormant approved",
        "post settle reconcile audit accrue charge",
        texts="savings, current, main street, euro, rent, salary, standing order, pension",
        samples="Ada Park/Li Wei/Omar Haddad/Eva Novak, main street/harbour/old town/airport, "
        "savings/current/pension/business, EUR/USD/NOK/JPY, "
        "rent/salary/refund/groceries, landlord/water board/garage/dentist",
        faults="insufficient funds, account is frozen, limit exceeded, unknown payee",
    ),
    _subject(
        "payroll",
        "employee payslip timesheet contract shift team",
        "hours overtime sick_days holidays headcount grade seniority weeks",
        "salary wage bonus deduction pension allowance gross_pay net_pay",
        "surname department job_title manager pay_period office",
        "salaried part_time on_leave taxed eligible retired",
        "pay promote withhold approve prorate review",
        texts="finance, night shift, engineer, march, head office, trainee, support, weekly",
        samples="Okafor/Lindgren/Tanaka/Moreau, finance/support/sales/research, "
        "engineer/clerk/trainee/analyst, Ada Park/Li Wei/Omar Haddad/Eva Novak, "
        "march/april/may/june, Oslo/Lisbon/Nairobi/Osaka",
        faults="timesheet missing, hours not approved, unknown grade, contract has ended",
    ),
    _subject(
        "inventory",
        "pallet crate part supplier bay stocktake",
        "on_hand reorder_level damaged incoming capacity lead_days slots shortfall",
        "weight unit_cost volume stock_value shrinkage markup height turnover",
        "sku aisle warehouse category origin grade_code",
        "fragile expired chilled counted blocked hazardous",
        "restock count move weigh allot receive",
        texts="bolts, aisle 4, east depot, timber, copper wire, dock, spare parts, paint",
        samples="BX100/CW250/TM040/PT775, A1/A4/B2/C7, "
        "east depot/dockside/central/annex, timber/paint/fixings/cable, "
        "Sweden/Chile/India/Kenya, prime/standard/seconds/scrap",
        faults="bay is full, part not found, count does not match, pallet too heavy",
    ),
    _subject(
        "flights",
        "flight passenger booking leg ticket airport",
        "seats bags delay stops standby crew boarded minutes",
        "fare fuel distance altitude payload airport_tax load_factor speed",
        "gate airline destination cabin aircraft terminal",
        "delayed cancelled direct checked_in overbooked refundable",
        "board rebook refuel upgrade schedule divert",
        texts="Oslo, economy, gate 12, Lisbon, business, Nairobi, red eye, Osaka",
        samples="A12/B3/C21/D7, Polar Air/Sunjet/Skyway/Coastal, "
        "Oslo/Lisbon/Nairobi/Osaka, economy/premium/business/first, "
        "A320/B737/E190/ATR72, T1/T2/T3/satellite",
        faults="flight is full, gate closed, booking not found, bag too heavy",
    ),
    _subject(
        "library",
        "book loan member reservation volume catalogue",
        "copies pages renewals days_late holds visits edition borrowed",
        "fine rating shelf_width late_fee budget cover_price usage donation",
        "title author genre publisher shelf language",
        "overdue available lost reserved reference_only renewed",
        "lend renew shelve recall classify withdraw",
        texts="poetry, atlas, history, large print, crime, reading room, travel, science",
        samples="World Atlas/Sea Birds/Night Train/Small Gardens, Okafor/Lindgren/Tanaka/Moreau, "
        "poetry/crime/history/travel, Beacon/Oak Press/Meridian/Lantern, "
        "A3/B1/C4/stacks, English/French/Swahili/Korean",
        faults="no copies left, card has expired, too many renewals, title not found",
    ),
    _subject(
        "courses",
        "student course exam essay lesson tutor",
        "points absences attempts enrolled questions semester places marks",
        "score average_mark weighting pass_mark tuition attendance curve stipend",
        "topic faculty room_name level_name campus grade",
        "passed graded late optional graduated exempt",
        "mark enrol rank assess moderate admit",
        texts="algebra, autumn term, biology, room 101, merit, drawing, evening class, latin",
        samples="algebra/biology/drawing/latin, arts/science/law/medicine, "
        "lab 2/main hall/studio/annex, beginner/intermediate/advanced/honours, "
        "north/south/east/west, pass/merit/distinction/fail",
        faults="course is full, essay not handed in, mark out of range, unknown student",
    ),
    _subject(
        "weather",
        "forecast station storm observation front warning",
        "dry_days gusts sun_hours strikes frosts wind_angle cloud_cover showers",
        "rainfall wind_speed low high dew_point snow_depth visibility pressure",
        "outlook town season direction sky county",
        "windy freezing cloudy severe humid clear",
        "predict observe compare summarise adjust issue",
        texts="light rain, north west, fog, harbour, sunny spells, winter, hail, valley",
        samples="fog/light rain/sunny spells/hail, Oslo/Lisbon/Nairobi/Osaka, "
        "spring/summer/autumn/winter, north/south/east/west, "
        "overcast/hazy/bright/stormy, Kent/Cork/Fife/Powys",
        faults="station not reporting, no observations, gauge is blocked, forecast is stale",
    ),
    _subject(
        "recipes",
        "recipe ingredient menu meal portion oven",
        "servings eggs minutes steps guests calories trays pinches",
        "flour sugar butter milk salt oven_heat cost_per_head yeast",
        "dish cuisine course_name chef garnish method",
        "vegan spicy baked seasonal chilled gluten_free",
        "scale bake mix season serve prepare",
        texts="rye bread, soup, dessert, basil, apple pie, starter, slow roast, lemon",
        samples="rye bread/apple pie/lentil soup/risotto, Thai/Greek/Mexican/Nordic, "
        "starter/main/dessert/side, Okafor/Lindgren/Tanaka/Moreau, "
        "basil/lemon/chives/sesame, roast/steam/grill/simmer",
        faults="missing ingredient, oven too hot, too few servings, unknown dish",
    ),
    _subject(
        "claims",
        "claim contract incident assessor payout renewal",
        "claims_made years_insured documents days_open drivers risk_class appeals witnesses",
        "premium excess damage cover settlement reserve rebate liability",
        "claimant insurer cause cover_type postcode decision",
        "insured disputed settled at_fault lapsed suspicious",
        "assess settle reject renew quote escalate",
        texts="storm damage, motor, theft, household, under review, burst pipe, travel, fire",
        samples="Ada Park/Li Wei/Omar Haddad/Eva Novak, Harbour Mutual/Northern Life/Sentinel/Unity, "
        "storm/theft/fire/burst pipe, motor/household/travel/marine, "
        "AB12/CF10/LS6/NE4, accepted/declined/referred/withdrawn",
        faults="cover has lapsed, claim filed too late, documents missing, excess not met",
    ),
    _subject(
        "deliveries",
        "parcel route van driver depot stop",
        "drops attempts parcels_left zone floors minutes_late scans trips",
        "mileage weight fuel_used toll length tariff payload detour",
        "street recipient city service barcode status",
        "delivered signed fragile returned tracked oversized",
        "deliver load scan reroute sort collect",
        texts="next day, mill lane, locker, in transit, old town, front desk, ring road, bulky",
        samples="Mill Lane/High Street/Ring Road/Quay Side, Ada Park/Li Wei/Omar Haddad/Eva Novak, "
        "Oslo/Lisbon/Nairobi/Osaka, next day/standard/same day/economy, "
        "PX1042/PX2077/PX3150/PX4408, in transit/sorted/held/collected",
        faults="address not found, van is full, nobody at home, label unreadable",
    ),
    _subject(
        "energy",
        "meter tariff panel turbine bill household",
        "pulses outages peak_hours billing_days cells phases estimates occupants",
        "usage output unit_rate standing_charge demand surplus efficiency export",
        "supplier plan_name grid_zone fuel serial band",
        "smart estimated off_peak renewable connected capped",
        "read invoice balance forecast switch credit",
        texts="solar, night rate, gas, south grid, fixed plan, wind farm, prepay, hydro",
        samples="Brightgrid/Northwind/Sunfield/Rivergen, fixed/variable/prepay/night saver, "
        "north/south/east/west, solar/gas/wind/hydro, "
        "M1042/M2077/M3150/M4408, peak/shoulder/night/weekend",
        faults="meter not responding, reading went backwards, unknown tariff, grid overloaded",
    ),
    _subject(
        "league",
        "player club fixture season referee trial",
        "goals wins draws losses points fouls assists fans",
        "possession rating ticket_price win_rate distance_run wage accuracy handicap",
        "venue captain division position coach opponent",
        "injured at_home promoted suspended postponed unbeaten",
        "score rank pick transfer award substitute",
        texts="rovers, second half, keeper, cup final, away, united, riverside, striker",
        samples="Riverside/Park Lane/North Field/The Oval, Ada Park/Li Wei/Omar Haddad/Eva Novak, "
        "premier/first/second/youth, keeper/defender/winger/striker, "
        "Okafor/Lindgren/Tanaka/Moreau, Rovers/United/Athletic/Wanderers",
        faults="pitch is flooded, player suspended, squad is full, result disputed",
    ),
    _subject(
        "clinic",
        "patient visit ward dose nurse referral",
        "age pulse beds nights tablets waiting appointments priority",
        "dosage weight temperature blood_sugar wait_time height charge oxygen",
        "doctor symptom medicine clinic_name blood_group diet",
        "admitted fasting allergic discharged urgent insured",
        "admit triage prescribe examine discharge refer",
        texts="check up, east wing, cough, day unit, low salt, x ray, follow up, aspirin",
        samples="Okafor/Lindgren/Tanaka/Moreau, cough/fever/rash/headache, "
        "aspirin/insulin/penicillin/saline, east wing/day unit/eye clinic/outpatients, "
        "A/B/AB/O, low salt/soft/vegan/regular",
        faults="no free bed, dose too high, record not found, appointment missed",
    ),
    _subject(
        "jobs",
        "job worker task queue lease snapshot",
        "retries queued failures slots priority finished threads restarts",
        "runtime latency load memory_used timeout backoff progress throughput",
        "owner stage pool_name state job_name schedule",
        "running idle paused healthy retryable drained",
        "submit retry drain assign throttle resume",
        texts="nightly, backup, build, waiting, low priority, reindex, export, clean up",
        samples="ops/billing/search/mobile, build/test/deploy/verify, "
        "default/batch/gpu/spot, waiting/active/done/failed, "
        "backup/reindex/export/clean up, hourly/nightly/weekly/monthly",
        faults="queue is full, worker timed out, too many retries, lease has expired",
    ),
)
