"""Words that say little about a record. They are indexed, but a query uses them only if it must."""

_ENGLISH = """
a about after again all also am an and any are as at be because been before being both but by can
cannot could did do does doing don done each for from get gets got had has have having he her here
him his how i if in into is it its just ll m may me might more most much must my no nor not now of
off on once one only or other our out over own please re s same shall she should so some such t than
that the their them then there these they this those through to too up us ve very was we were what
when where whether which while who whom why will with would you your
"""
_SPANISH = """
a al algo como con cual cuando de del desde donde e el ella ellos en entre era es esa ese eso esta
estan este esto fue ha han hay la las le les lo los mas me mi muy ni no nos o para pero por porque
que quien se ser si sin sobre son su sus tambien te tu un una unas uno unos y ya yo
"""

ENGLISH = frozenset(_ENGLISH.split())
# Bug reports in any language quote English error text.
STOPWORDS = {"spanish": ENGLISH.union(_SPANISH.split())}
STOPWORDS["es"] = STOPWORDS["spanish"]

# These help to rank, but any two texts about software share some of them by chance.
_EVERYDAY = """
add bug call case change check code continue create doc error fail failure file find fix function
good help issue let like look make need new ok pass problem remove run see show still test thank
thing think try update use want way work write wrong
"""
EVERYDAY = tuple(_EVERYDAY.split())
