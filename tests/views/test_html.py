from core.views.html import sentence, table, tag


def test_text_in_a_table_stays_text():
    assert "<img" not in table(["<img src=x>"], [["<img src=y>"]])


def test_text_stays_text_in_an_attribute_and_a_sentence():
    assert tag("p", "", "<i>", title='" onclick="x') == '<p title="&#34; onclick=&#34;x">&lt;i&gt;</p>'
    assert sentence("**a** `<b>**c**`") == "<p><b>a</b> <code>&lt;b&gt;&ast;&ast;c&ast;&ast;</code></p>"
