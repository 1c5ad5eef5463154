import streamlit as st

from core import LeaklabError
from pages.widgets import audit_form, audit_job, protect_step, reading_form, upload
from pages.widgets.access import stop_unless_owner

STEPS = {
    "2. Check the columns": ("view_column", "See how each was read, and correct its kind. An untidy file is fine."),
    "3. Say what matters": ("shield_person", "Which columns must stay secret, and what the attacker knows already."),
    "4. Take the report": ("summarize", "The finding in plain words, in one file that opens offline and prints."),
}


def steps_ahead() -> None:
    for (title, (icon, about)), column in zip(STEPS.items(), st.columns(len(STEPS)), strict=True):
        column.card(title, icon=f":material/{icon}:", height="stretch").markdown(about)
    st.caption("The same in a terminal: `leaklab audit people.csv --target income --report report.html`")


st.title("And what about our data?", anchor=False)
stop_unless_owner("takes no uploads")
st.container(key="lead").markdown(
    "Run the same attacks on a table or images of your own, and take away a report. **Your data stays on this "
    "machine,** and the report holds none of its records unless you ask."
)
with st.card("1. Choose a file", icon=":material/upload_file:"):
    file, reading = upload.choose_file()
offer = None
if file:
    try:
        offer = (audit_form.for_images if upload.holds_images(file) else audit_form.for_table)(file, reading)
    except LeaklabError as error:
        reading_form.refusal(error)
    else:
        audit_job.start_button(offer)
elif "audit" not in st.session_state:
    steps_ahead()
audit_job.outcome(offer)
protect_step.protections()
